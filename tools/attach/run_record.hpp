/// What a tab remembers of its latest run, in `run.*` attributes and in files. The environment is never
/// stored. The broker's autostart and the panel read the same data: see README.md.
#pragma once

#include "frames.hpp"
#include "tabq/tabq.hpp"

namespace tabq::attach {

/// What is needed to start the agent again.
struct RunCommand {
  std::vector<std::string> argv;
  std::string directory;
  std::string profile;       ///< If empty, the profile is guessed from `argv`.
  std::string conversation;  ///< The id of the latest turn's conversation, or empty if none is known.
};

/// Every call may throw a Failure.
class RunRecord {
 public:
  /// Reads the tab's attributes once.
  explicit RunRecord(Tab& tab) : tab_(tab), attributes_(tab.attributes().value()) {}

  /// Throws if the tab remembers no command.
  [[nodiscard]] RunCommand command() const;
  [[nodiscard]] bool has_command() const { return get("run.command").has_value(); }
  [[nodiscard]] bool killed() const { return get("run.killed").has_value(); }
  [[nodiscard]] std::string socket_path() const { return path(".sock"); }
  /// Returns the frames that keep_output() saved, or nullopt if they are missing or have expired.
  [[nodiscard]] std::optional<std::string> kept_output() const;

  /// Records `tabq kill`, so that `tabq up` skips the tab, and autostart waits for a new item.
  void mark_killed();

  /// Counts consecutive automatic starts with no `ok` turn after them, so that a crash loop can be stopped.
  struct Starts {
    int count = 0;
    Time latest;
    Id last_good = 0;  ///< The item whose turn had last ended `ok`, as of the latest start.
  };
  [[nodiscard]] Starts starts() const;
  void set_starts(const Starts& starts);

  // Only the runner that owns the tab may call the rest, in this order.

  /// Makes the folder and the id that name the tab's files, and clears how the last run ended.
  void prepare();
  void begin(const RunCommand& run);
  /// May also be called on another RunRecord, between begin() and end().
  void set_conversation(const std::string& id);
  /// Replaces the file of saved output atomically. Another thread may call this between begin() and end().
  void keep_output(std::string_view frames) const;
  void end(ExitStatus exit);

 private:
  [[nodiscard]] std::optional<std::string> get(std::string_view tag) const;
  void set(const std::string& tag, const std::optional<std::string>& value);
  [[nodiscard]] std::string path(std::string_view suffix) const;

  Tab& tab_;
  Attributes attributes_;
};

}  // namespace tabq::attach
