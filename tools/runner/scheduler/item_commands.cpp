#include "item_commands.hpp"

#include <cstdlib>

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "tabq/item_rules.hpp"

namespace tabq::runner {

std::vector<std::string> command_env(const Tab& tab, Id item) {
  return {"TABQ_TAB=" + tab.name(), "TABQ_ITEM=" + (item != 0 ? std::to_string(item) : "")};
}

Command::Spec item_command(Tab& tab, const Item& item, std::string_view script) {
  return {std::string(script), item.data, command_env(tab, item.id),
          parse_duration(tab.setting("command_timeout").value()).value()};
}

std::string command_failure(std::string_view what, const Command::Ending& ending) {
  const std::string_view output = trim_end(ending.output);
  return fmt::format("{}: {}{}{}", what, ending.how, output.empty() ? "" : ": ", output);
}

std::string last_output(const Command::Ending& ending) {
  return brief_detail(Outcome::check_failed, fmt::format("{}\n({})", trim_end(ending.output), ending.how));
}

std::optional<Verdict> condition_verdict(const Command::Ending& ending) {
  const auto outcome = outcome_of_condition(ending.status);
  if (!outcome) return std::nullopt;
  return Verdict{*outcome, outcome == Outcome::error ? command_failure("its --if command failed", ending)
                                                     : std::string(trim_end(ending.output))};
}

Verdict check_verdict(Tab& tab, Id id, const Command::Ending& ending) {
  const Outcome outcome = outcome_of_check(ending.ran, ending.status);
  if (!ending.ran) return {outcome, command_failure("its check could not run", ending)};
  (void)tab.annotate(id, tag::check_result, outcome == Outcome::ok ? "passed" : "failed");
  const std::string_view output = trim_end(ending.output);
  return {outcome, fmt::format("{}{}({})", output, output.empty() ? "" : "\n", ending.how)};
}

void count_repair(Tab& tab, Id id) {
  auto item = tab.item(id);
  if (!item.ok()) return;
  const auto before =
      std::strtoul(std::string(value_of(item.value().attributes, tag::repairs)).c_str(), nullptr, 10);
  (void)tab.annotate(id, tag::repairs, std::to_string(before + 1));
}

void ItemCommands::start(std::optional<Command>& command, const Item& item, std::string_view tag) {
  auto spec = attempt([&] { return item_command(tab_, item, value_of(item.attributes, tag)); });
  if (spec.ok()) command.emplace(spec.value(), wake_);
}

ItemCommands::Condition ItemCommands::run_condition(const Item& item) {
  if (!condition_) start(condition_, item, tag::condition);
  const auto ending = condition_ ? condition_->ending() : std::nullopt;
  if (!ending) return Condition::running;
  const auto verdict = condition_verdict(*ending);
  if (verdict && !tab_.settle(item.id, verdict->outcome, verdict->detail).ok()) return Condition::running;
  condition_.reset();
  return verdict ? Condition::item_ended : Condition::passed;
}

void ItemCommands::run_check(const Status& status) {
  if (!status.checking) return check_.reset();
  if (!check_) {
    if (auto item = tab_.item(status.current); item.ok()) start(check_, item.value(), tag::check);
  }
  const auto ending = check_ ? check_->ending() : std::nullopt;
  if (!ending) return;
  const auto [outcome, detail] = check_verdict(tab_, status.current, *ending);
  if (tab_.settle(status.current, outcome, detail).ok()) check_.reset();
}

void ItemCommands::record_step(Id id, Step step) {
  if (step == Step::repair) count_repair(tab_, id);
  if (step != Step::prompt) return;
  for (const auto stale : tag::of_one_attempt) (void)tab_.annotate(id, stale, std::nullopt);
}

}  // namespace tabq::runner
