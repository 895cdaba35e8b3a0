#include "viewers.hpp"

#include <fmt/format.h>

namespace tabq::attach {

Viewers::Viewers(ViewedProgram& program, std::string tab, Listener& listener, bool on_terminal)
    : context_{program, std::move(tab)}, listener_(listener) {
  const ViewerSession::Options local{.may_type = true, .fixed = true, .local = true};
  if (on_terminal) local_.emplace(context_, terminal_, local);
  enter_terminal();
}

std::vector<ViewerSession*> Viewers::sessions() {
  std::vector all{local_ ? &*local_ : nullptr};
  for (auto& client : connections_) all.push_back(client.session());
  std::erase(all, nullptr);
  return all;
}

void Viewers::on_output(std::string_view output, Instant now) {
  if (local_) local_->on_output(output);
  for (auto& client : connections_) client.on_output(output, now);
}

void Viewers::before_resize(term::Size size) {
  for (auto* session : sessions()) session->before_resize(size);
}

void Viewers::notify(const std::string& notice) {
  for (auto* session : sessions()) session->notify(notice);
}

void Viewers::watch(Poller& poller, bool wants_keys) const {
  poller.add(listener_.fd());
  if (local_) {
    poller.add(STDIN_FILENO, wants_keys);
    local_->watch(poller);
  }
  for (const auto& client : connections_) client.watch(poller, wants_keys);
}

Viewers::Events Viewers::serve(const Poller& poller, Instant now) {
  Events events;
  if (local_ && poller.readable(STDIN_FILENO)) {
    const auto keys = terminal_.read();
    events.hung_up = !keys;
    events.typed = keys && !keys->empty();
    if (keys) local_->on_input(*keys, now);
  }
  if (events.hung_up) local_.reset();
  if (local_) local_->serve(poller, now);

  connections_.remove_if([&](AttachConnection& client) {
    const bool stays = client.serve(poller, now);
    events.kill |= client.requests_kill();
    return !stays;
  });
  if (auto connection = poller.readable(listener_.fd()) ? listener_.accept() : std::nullopt) {
    if (connections_.size() < max_connections) {
      connections_.emplace_back(context_, std::move(*connection));
    } else {
      const auto problem = fmt::format("the agent has its limit of {} viewers; close one", max_connections);
      connection->send(Frame::Type::error, error_json(problem));
    }
  }
  return events;
}

Instant Viewers::refresh(Instant now) {
  Instant next = local_ ? local_->refresh(now) : no_deadline;
  for (auto& client : connections_) next = std::min(next, client.refresh(now));
  return next;
}

std::vector<FrameSocket> Viewers::close_all(Instant now) {
  leave_terminal();
  local_.reset();
  std::vector<FrameSocket> sockets;
  for (auto& client : connections_) sockets.push_back(client.release(now));
  connections_.clear();
  return sockets;
}

void Viewers::enter_terminal() {
  if (local_) terminal_.enter(context_.program.screen().modes());
  update_terminal_size();
}

void Viewers::leave_terminal() {
  if (!local_) return;
  local_->finish();
  terminal_.leave(context_.program.screen().modes(), context_.program.screen().unfinished());
}

void Viewers::update_terminal_size() {
  if (local_) local_->options.size = term::Terminal::size();
}

std::optional<term::Size> Viewers::size() {
  std::optional<term::Size> fits;
  for (const auto* session : sessions()) {
    const auto& own = session->options.size;
    if (!session->options.may_type || !own) continue;
    fits = fits ? term::Size{std::min(fits->columns, own->columns), std::min(fits->rows, own->rows)} : *own;
  }
  return fits;
}

bool Viewers::any_may_type() {
  return std::ranges::any_of(sessions(), [](const auto* session) { return session->options.may_type; });
}

void send_exit(std::vector<FrameSocket> sockets, ExitStatus exit) {
  for (auto& client : sockets) client.send(Frame::Type::exit, to_json(exit));
  const auto deadline = Instant::clock::now() + std::chrono::seconds(1);
  for (Poller poller; Instant::clock::now() < deadline;) {
    std::erase_if(sockets,
                  [&](FrameSocket& client) { return !client.serve(poller) || client.backlog() == 0; });
    if (sockets.empty()) return;
    poller.clear();
    for (const auto& client : sockets) client.watch(poller, false);
    poller.wait(deadline);
  }
}

}  // namespace tabq::attach
