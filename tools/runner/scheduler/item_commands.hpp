/// Runs an item's commands: its --if before the turn, and its --check after it.
/// A command's result is kept until Tab::settle() succeeds, so after an error the next call tries again.
#pragma once

#include "command.hpp"
#include "tabq/tabq.hpp"
#include "tabq/work.hpp"

namespace tabq::runner {

/// Returns the environment entries TABQ_TAB and TABQ_ITEM. `item` is 0 for none.
std::vector<std::string> command_env(const Tab& tab, Id item);

/// A command that is run for an item, such as its --check. Throws a Failure if the tab cannot be read.
Command::Spec item_command(Tab& tab, const Item& item, std::string_view script);
/// Returns `what`, how the command ended, and the command's output.
std::string command_failure(std::string_view what, const Command::Ending& ending);
/// The last line of a command's output and how it ended, as one line that is safe to print.
std::string last_output(const Command::Ending& ending);

/// How an item or one of its steps has ended.
struct Verdict {
  Outcome outcome = Outcome::ok;
  std::string detail;
};
/// Empty if the item is to be sent.
std::optional<Verdict> condition_verdict(const Command::Ending& ending);
/// Also sets the item's tag::check_result.
Verdict check_verdict(Tab& tab, Id id, const Command::Ending& ending);
/// Adds one to the item's tag::repairs.
void count_repair(Tab& tab, Id id);

/// The --if and --check commands of `tabq run`, which must not block.
class ItemCommands {
 public:
  enum class Condition : std::uint8_t {
    running,
    passed,
    item_ended,  ///< The command failed, and the item has been dropped or stopped.
  };

  ItemCommands(Tab& tab, Wake wake) : tab_(tab), wake_(std::move(wake)) {}

  /// Starts or polls the --if command of the active item. Call again while the result is `running`.
  Condition run_condition(const Item& item);
  /// Kills the --if command, as its item is no longer to be sent.
  void cancel_condition() { condition_.reset(); }

  /// Starts or polls the --check command, if `status` asks for one, and ends the item with its result.
  void run_check(const Status& status);
  /// Updates the item's tag::check_result and tag::repairs for the step that is being sent.
  void record_step(Id id, Step step);

 private:
  void start(std::optional<Command>& command, const Item& item, std::string_view tag);

  Tab& tab_;
  const Wake wake_;
  std::optional<Command> condition_;
  std::optional<Command> check_;
};

}  // namespace tabq::runner
