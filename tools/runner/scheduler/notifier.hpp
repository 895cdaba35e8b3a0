/// Delivers a tab's alerts to the terminal, to the desktop and to the user's notify command.
#pragma once

#include <list>

#include "alerts.hpp"
#include "command.hpp"
#include "tabq/tabq.hpp"

namespace tabq::runner {

class Notifier {
 public:
  /// Shows one line, which is safe to print, on the user's terminal.
  using Show = std::function<void(std::string)>;

  /// What `tabq work` adds, since it has lines of its own, and several may serve one tab.
  struct Sharing {
    /// Whether this process is the one to send an alert about the tab as a whole.
    std::function<bool(const Alert&)> claim;
    Show warn;  ///< Gets the failures of the notify command.
  };

  Notifier(Tab& tab, Show show, Wake wake, Sharing sharing = {});

  void on_sending(const Item& item) { alerts_.on_sending(item); }
  void on_ended(const Turn& turn, const Status& status);
  /// Takes DependencyTracker::Progress::stuck.
  void on_stuck(const std::vector<Dependent>& stuck, const Status& status);
  /// Sends the alerts that `status` raises. Returns how soon to call again if nothing changes. `unreported`
  /// is as for Alerts::update().
  std::optional<Millis> update(const Status& status, bool unreported = false);
  void send(const Alert& alert, const Status& status);
  /// Sends it unless another process has.
  void send_once(const Alert& alert, const Status& status);

  /// Whether a thread may be waiting for a child process.
  [[nodiscard]] bool has_commands() const { return !running_.empty() || !on_desktop_.empty(); }

 private:
  std::string setting(std::string_view name);
  void show(std::string_view message);
  void warn(const std::string& problem);
  void show_on_desktop(std::string_view text);
  void collect_commands();

  Tab& tab_;
  const Show show_;
  const Wake wake_;
  const Sharing sharing_;
  Alerts alerts_;
  std::list<Command> running_;
  std::list<Command> on_desktop_;
  std::string failure_;  ///< How the last notify command failed, so that a repeat is not shown again.
};

}  // namespace tabq::runner
