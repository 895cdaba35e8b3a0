#include "item_commands.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "base/text/strings.hpp"
#include "tabq/item_rules.hpp"

namespace tabq::runner {
namespace {

std::string_view tag_of(const Item& item, std::string_view tag) {
  const auto found = item.attributes.find(tag);
  return found != item.attributes.end() ? found->second : std::string_view();
}

/// Returns the `detail` for an item that stops: `what`, how the command ended, and the command's output.
std::string command_failure(std::string_view what, const Command::Ending& ending) {
  const std::string_view output = trim_end(ending.output);
  return fmt::format("{}: {}{}{}", what, ending.how, output.empty() ? "" : ": ", output);
}

}  // namespace

std::vector<std::string> command_env(const Tab& tab, Id item) {
  return {"TABQ_TAB=" + tab.name(), "TABQ_ITEM=" + (item != 0 ? std::to_string(item) : "")};
}

void ItemCommands::start(std::optional<Command>& command, const Item& item, std::string_view tag) {
  auto setting = tab_.setting("command_timeout");
  auto limit = parse_duration(setting.ok() ? setting.value() : "");
  if (!limit.ok()) return;
  command.emplace(
      Command::Spec{std::string(tag_of(item, tag)), item.data, command_env(tab_, item.id), limit.value()},
      wake_);
}

ItemCommands::Condition ItemCommands::run_condition(const Item& item) {
  if (!condition_) start(condition_, item, tag::condition);
  const auto ending = condition_ ? condition_->ending() : std::nullopt;
  if (!ending) return Condition::running;
  const auto outcome = outcome_of_condition(ending->status);
  const std::string detail = outcome == Outcome::error ? command_failure("its --if command failed", *ending)
                                                       : std::string(trim_end(ending->output));
  if (outcome && !tab_.settle(item.id, *outcome, detail).ok()) return Condition::running;
  condition_.reset();
  return outcome ? Condition::item_ended : Condition::passed;
}

void ItemCommands::run_check(const Status& status) {
  if (!status.checking) return check_.reset();
  if (!check_) {
    if (auto item = tab_.item(status.current); item.ok()) start(check_, item.value(), tag::check);
  }
  const auto ending = check_ ? check_->ending() : std::nullopt;
  if (!ending) return;
  const Outcome outcome = outcome_of_check(ending->ran, ending->status);
  const std::string_view output = trim_end(ending->output);
  const std::string detail = ending->ran
                                 ? fmt::format("{}{}({})", output, output.empty() ? "" : "\n", ending->how)
                                 : command_failure("its check could not run", *ending);
  if (ending->ran)
    (void)tab_.annotate(status.current, tag::check_result, outcome == Outcome::ok ? "passed" : "failed");
  if (tab_.settle(status.current, outcome, detail).ok()) check_.reset();
}

void ItemCommands::record_step(Id id, Step step) {
  if (step == Step::prompt) {
    for (const auto stale : {tag::check_result, tag::repairs}) (void)tab_.annotate(id, stale, std::nullopt);
  } else if (auto item = tab_.item(id); step == Step::repair && item.ok()) {
    const auto before = std::strtoul(std::string(tag_of(item.value(), tag::repairs)).c_str(), nullptr, 10);
    (void)tab_.annotate(id, tag::repairs, std::to_string(before + 1));
  }
}

}  // namespace tabq::runner
