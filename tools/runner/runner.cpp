#include "runner.hpp"

#include "tab_thread.hpp"

namespace tabq::runner {
namespace {

struct StopOnExit {
  agents::AgentSession& session;
  ~StopOnExit() { session.stop(); }
};

void pass_to_session(TabThread& thread, agents::AgentSession& session) {
  for (auto& message : thread.take_messages()) {
    if (auto* update = std::get_if<TabThread::Update>(&message)) {
      session.on_tab_update(std::move(update->status), update->settings);
    } else if (auto* claim = std::get_if<TabThread::Claim>(&message)) {
      session.send(std::move(claim->item));
      // The user typed while the claim was being synced, so the turn rule chose the item without knowing.
      if (claim->keys_applied != thread.keys_posted()) session.cancel();
    } else if (const auto* result = std::get_if<TabThread::CheckResult>(&message)) {
      session.on_check_result(result->obstacle);
    } else {
      session.notify(std::get<TabThread::Notice>(message).text);
    }
  }
}

}  // namespace

agents::SessionExit run(Tab& tab, agents::AgentSession& session, const std::function<void()>& on_started) {
  auto options = session.own_options();
  options.runs_checks = options.runs_conditions = true;
  TabThread thread(tab, options, session.watched_settings());
  const StopOnExit stop{session};
  session.start([&](agents::SessionEvent event) { thread.post(std::move(event)); });
  thread.start();
  if (on_started) on_started();
  for (Poller poller;; poller.clear()) {
    poller.add(thread.fd());
    poller.wait(session.prepare_wait(poller));
    if (poller.readable(thread.fd())) pass_to_session(thread, session);
    if (auto exit = session.handle_ready(poller)) return *exit;
  }
}

}  // namespace tabq::runner
