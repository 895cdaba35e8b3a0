/// An item's commands: the condition that stands before its turn, and the check that stands after it.
/// What the tab refuses for the moment is tried again at the next call, as a command's result is kept.
#pragma once

#include "command.hpp"
#include "tabq/tabq.hpp"

namespace tabq::runner {

/// The environment that tells a command of its tab, and of its item unless that is 0.
std::vector<std::string> command_env(const Tab& tab, Id item);

class Gates {
 public:
  enum class Verdict : std::uint8_t {
    pending,
    pass,
    settled,  ///< The item was dropped or stopped.
  };

  Gates(Tab& tab, Wake wake) : tab_(tab), wake_(std::move(wake)) {}

  /// Runs the active item's condition. Call it until the verdict is in.
  Verdict condition(const Item& item);
  /// Ends a condition whose item is no longer to be sent.
  void abandon() { condition_.reset(); }

  /// Runs the check that the tab waits for, and settles its item.
  void check(const Status& status);
  /// The step is being sent. Keeps what the item says of its check true to this attempt.
  void record(Id id, tabq::Step step);

 private:
  void start(std::optional<Command>& command, const Item& item, std::string_view tag);

  Tab& tab_;
  const Wake wake_;
  std::optional<Command> condition_;
  std::optional<Command> check_;
};

}  // namespace tabq::runner
