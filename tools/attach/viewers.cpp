#include "viewers.hpp"

#include <fmt/format.h>

namespace tabq::attach {

Viewers::Viewers(ViewedProgram& program, std::string tab, Listener& listener, bool on_terminal)
    : context_{program, std::move(tab)}, listener_(listener) {
  if (on_terminal)
    own_.emplace(context_, terminal_, ViewerSession::Terms{.controls = true, .fixed = true, .local = true});
  enter_terminal();
}

template <class Visit>
void Viewers::each_seat(Visit visit) {
  if (own_) visit(*own_);
  for (auto& guest : guests_) {
    if (ViewerSession* seat = guest.seat()) visit(*seat);
  }
}

void Viewers::on_output(std::string_view output, Instant now) {
  if (own_) own_->show(output);
  for (auto& guest : guests_) guest.on_output(output, now);
}

void Viewers::before_resize(term::Size size) {
  each_seat([&](ViewerSession& seat) { seat.before_resize(size); });
}

void Viewers::notify(const std::string& notice) {
  each_seat([&](ViewerSession& seat) { seat.notify(notice); });
}

void Viewers::watch(Poller& poller, bool wants_keys) const {
  poller.add(listener_.fd());
  if (own_) {
    poller.add(STDIN_FILENO, wants_keys);
    own_->watch(poller);
  }
  for (const auto& guest : guests_) guest.watch(poller, wants_keys);
}

Viewers::Events Viewers::serve(const Poller& poller, Instant now) {
  Events events;
  if (own_ && poller.readable(STDIN_FILENO)) {
    const auto keys = terminal_.read();
    events.hung_up = !keys;
    events.typed = keys && !keys->empty();
    if (keys) own_->type(*keys, now);
  }
  if (events.hung_up) own_.reset();
  if (own_) own_->serve(poller, now);

  guests_.remove_if([&](AttachConnection& guest) {
    const bool stays = guest.serve(poller, now);
    events.kill |= guest.kills();
    return !stays;
  });
  if (auto connection = poller.readable(listener_.fd()) ? listener_.admit() : std::nullopt) {
    if (guests_.size() < max_guests) {
      guests_.emplace_back(context_, std::move(*connection));
    } else {
      const auto problem = fmt::format("the agent has its limit of {} viewers; close one", max_guests);
      connection->send(Frame::Type::error, error_json(problem));
    }
  }
  return events;
}

Instant Viewers::refresh(Instant now) {
  Instant next = own_ ? own_->refresh(now) : no_deadline;
  for (auto& guest : guests_) next = std::min(next, guest.refresh(now));
  return next;
}

std::vector<FrameSocket> Viewers::close_all(Instant now) {
  leave_terminal();
  own_.reset();
  std::vector<FrameSocket> connections;
  for (; !guests_.empty(); guests_.pop_front()) connections.push_back(guests_.front().dismiss(now));
  return connections;
}

void Viewers::enter_terminal() {
  if (own_) terminal_.enter(context_.program.screen().modes());
  update_terminal_size();
}

void Viewers::leave_terminal() {
  if (!own_) return;
  own_->settle();
  terminal_.leave(context_.program.screen().modes(), context_.program.screen().unfinished());
}

void Viewers::update_terminal_size() {
  if (own_) own_->terms.size = term::Terminal::size();
}

std::optional<term::Size> Viewers::size() {
  std::optional<term::Size> fits;
  each_seat([&](const ViewerSession& seat) {
    if (!seat.terms.controls || !seat.terms.size) return;
    const auto [columns, rows] = fits.value_or(term::max_size);
    fits = {std::min(columns, seat.terms.size->columns), std::min(rows, seat.terms.size->rows)};
  });
  return fits;
}

bool Viewers::controlled() {
  bool any = false;
  each_seat([&](const ViewerSession& seat) { any |= seat.terms.controls; });
  return any;
}

void send_exit(std::vector<FrameSocket> guests, ExitStatus ending) {
  for (auto& guest : guests) guest.send(Frame::Type::exit, to_json(ending));
  const auto deadline = Instant::clock::now() + std::chrono::seconds(1);
  for (Poller poller; Instant::clock::now() < deadline;) {
    std::erase_if(guests, [&](FrameSocket& guest) { return !guest.serve(poller) || guest.backlog() == 0; });
    if (guests.empty()) return;
    poller.clear();
    for (const auto& guest : guests) guest.watch(poller, false);
    poller.wait(deadline);
  }
}

}  // namespace tabq::attach
