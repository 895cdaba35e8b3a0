#include "audience.hpp"

#include <fmt/format.h>

namespace tabq::attach {

Audience::Audience(Stage& stage, Door& door, bool on_terminal) : stage_(stage), door_(door) {
  if (on_terminal)
    own_.emplace(stage, terminal_, Seat::Terms{.controls = true, .fixed = true, .local = true});
  enter_terminal();
}

template <class Visit>
void Audience::each_seat(Visit visit) {
  if (own_) visit(*own_);
  for (auto& guest : guests_) {
    if (Seat* seat = guest.seat()) visit(*seat);
  }
}

void Audience::show(std::string_view output, Instant now) {
  if (own_) own_->show(output);
  for (auto& guest : guests_) guest.on_output(output, now);
}

void Audience::before_resize(term::Size size) {
  each_seat([&](Seat& seat) { seat.before_resize(size); });
}

void Audience::notify(const std::string& notice) {
  each_seat([&](Seat& seat) { seat.notify(notice); });
}

void Audience::watch(Poller& poller, bool wants_keys) const {
  poller.add(door_.fd());
  if (own_) {
    poller.add(STDIN_FILENO, wants_keys);
    own_->watch(poller);
  }
  for (const auto& guest : guests_) guest.watch(poller, wants_keys);
}

Audience::Events Audience::serve(const Poller& poller, Instant now) {
  Events events;
  if (own_ && poller.readable(STDIN_FILENO)) {
    const auto keys = terminal_.read();
    events.hung_up = !keys;
    events.typed = keys && !keys->empty();
    if (keys) own_->type(*keys, now);
  }
  if (events.hung_up) own_.reset();
  if (own_) own_->serve(poller, now);

  guests_.remove_if([&](Guest& guest) {
    const bool stays = guest.serve(poller, now);
    events.kill |= guest.kills();
    return !stays;
  });
  if (auto connection = poller.readable(door_.fd()) ? door_.admit() : std::nullopt) {
    if (guests_.size() < max_guests) {
      guests_.emplace_back(stage_, std::move(*connection));
    } else {
      const auto problem = fmt::format("the agent has its limit of {} viewers; close one", max_guests);
      connection->send(Frame::Type::error, error_json(problem));
    }
  }
  return events;
}

Instant Audience::refresh(Instant now) {
  Instant next = own_ ? own_->refresh(now) : no_deadline;
  for (auto& guest : guests_) next = std::min(next, guest.refresh(now));
  return next;
}

std::vector<Connection> Audience::dismiss(Instant now) {
  leave_terminal();
  own_.reset();
  std::vector<Connection> connections;
  for (; !guests_.empty(); guests_.pop_front()) connections.push_back(guests_.front().dismiss(now));
  return connections;
}

void Audience::enter_terminal() {
  if (own_) terminal_.enter(stage_.driver.screen().modes());
  measure_terminal();
}

void Audience::leave_terminal() {
  if (!own_) return;
  own_->settle();
  terminal_.leave(stage_.driver.screen().modes(), stage_.driver.screen().unfinished());
}

void Audience::measure_terminal() {
  if (own_) own_->terms.size = term::Terminal::size();
}

std::optional<term::Size> Audience::size() {
  std::optional<term::Size> fits;
  each_seat([&](const Seat& seat) {
    if (!seat.terms.controls || !seat.terms.size) return;
    const auto [columns, rows] = fits.value_or(term::max_size);
    fits = {std::min(columns, seat.terms.size->columns), std::min(rows, seat.terms.size->rows)};
  });
  return fits;
}

bool Audience::controlled() {
  bool any = false;
  each_seat([&](const Seat& seat) { any |= seat.terms.controls; });
  return any;
}

void see_off(std::vector<Connection> guests, Ending ending) {
  for (auto& guest : guests) guest.send(Frame::Type::exit, to_json(ending));
  const auto deadline = Instant::clock::now() + std::chrono::seconds(1);
  for (Poller poller; Instant::clock::now() < deadline;) {
    std::erase_if(guests, [&](Connection& guest) { return !guest.serve(poller) || guest.backlog() == 0; });
    if (guests.empty()) return;
    poller.clear();
    for (const auto& guest : guests) guest.watch(poller, false);
    poller.wait(deadline);
  }
}

}  // namespace tabq::attach
