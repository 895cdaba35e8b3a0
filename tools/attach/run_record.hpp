/// What a tab keeps of its runs, in attributes and files. It never holds an environment.
/// The broker's autostart and the panel read these too: see docs/attach-socket.md.
#pragma once

#include "frames.hpp"
#include "tabq/tabq.hpp"

namespace tabq::attach {

struct RunCommand {
  std::vector<std::string> argv;
  std::string directory;
  std::string profile;  ///< Empty: guessed from the command.
};

/// Every call may throw a Failure.
class RunRecord {
 public:
  /// Reads the tab's attributes once.
  explicit RunRecord(Tab& tab) : tab_(tab), attributes_(tab.attributes().value()) {}

  /// Throws if the tab has none.
  [[nodiscard]] RunCommand command() const;
  [[nodiscard]] bool has_command() const { return get("run.command").has_value(); }
  [[nodiscard]] bool killed() const { return get("run.killed").has_value(); }
  [[nodiscard]] std::string socket_path() const { return path(".sock"); }
  /// The frames of the last run's output, if they have not expired.
  [[nodiscard]] std::optional<std::string> kept_output() const;

  /// Keeps restarts away. Autostart heeds only items that are newer than those in the tab now.
  void mark_killed();

  /// Automatic starts in a row that were followed by no good turn.
  struct Starts {
    int count = 0;
    Time latest;
    Id last_good = 0;  ///< The newest turn that had ended ok by then.
  };
  [[nodiscard]] Starts starts() const;
  void set_starts(const Starts& starts);

  // For the tab's owner, in this order.

  /// Gives the tab a place for its files.
  void prepare();
  void begin(const RunCommand& recipe);
  /// Replaces the kept output in one step. Another thread may call it between begin() and end().
  void keep_output(std::string_view frames) const;
  void end(ExitStatus ending);

 private:
  [[nodiscard]] std::optional<std::string> get(std::string_view tag) const;
  void set(const std::string& tag, const std::optional<std::string>& value);
  [[nodiscard]] std::string path(std::string_view suffix) const;

  Tab& tab_;
  Attributes attributes_;
};

}  // namespace tabq::attach
