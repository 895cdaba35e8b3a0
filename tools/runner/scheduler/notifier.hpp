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

  Notifier(Tab& tab, Show show, Wake wake);

  void on_sending(const Item& item) { alerts_.on_sending(item); }
  /// Sends the alerts that `status` raises. Returns how soon to call again if nothing changes.
  std::optional<Millis> update(const Status& status);
  void send(const Alert& alert, const Status& status);

 private:
  std::string setting(std::string_view name);
  void show(std::string_view message);
  void show_on_desktop(std::string_view text);
  void collect_commands();

  Tab& tab_;
  const Show show_;
  const Wake wake_;
  Alerts alerts_;
  std::list<Command> running_;
  std::list<Command> on_desktop_;
  std::string failure_;  ///< How the last notify command failed, so that a repeat is not shown again.
};

}  // namespace tabq::runner
