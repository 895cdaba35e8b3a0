#include "gates.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace tabq::runner {
namespace {

std::string_view tag_of(const Item& item, std::string_view tag) {
  const auto found = item.attributes.find(tag);
  return found != item.attributes.end() ? found->second : std::string_view();
}

std::string trimmed(const std::string& output) {
  return output.substr(0, output.find_last_not_of(" \t\r\n") + 1);
}

/// `what` happened, then how the command ended, and then its output.
std::string command_failure(std::string_view what, const Command::Ending& ending) {
  const std::string output = trimmed(ending.output);
  return fmt::format("{}: {}{}{}", what, ending.how, output.empty() ? "" : ": ", output);
}

}  // namespace

std::vector<std::string> command_env(const Tab& tab, Id item) {
  return {"TABQ_TAB=" + tab.name(), "TABQ_ITEM=" + (item != 0 ? std::to_string(item) : "")};
}

void Gates::start(std::optional<Command>& command, const Item& item, std::string_view tag) {
  auto setting = tab_.setting("command_timeout");
  auto limit = parse_duration(setting.ok() ? setting.value() : "");
  if (!limit.ok()) return;
  command.emplace(
      Command::Spec{std::string(tag_of(item, tag)), item.data, command_env(tab_, item.id), limit.value()},
      wake_);
}

Gates::Verdict Gates::condition(const Item& item) {
  if (!condition_) start(condition_, item, tag::condition);
  const auto ending = condition_ ? condition_->ending() : std::nullopt;
  if (!ending) return Verdict::pending;
  if (ending->status != 0) {
    const auto settled =
        ending->status == 1
            ? tab_.settle(item.id, Outcome::dropped, trimmed(ending->output))
            : tab_.settle(item.id, Outcome::error, command_failure("its --if command failed", *ending));
    if (!settled.ok()) return Verdict::pending;
  }
  condition_.reset();
  return ending->status == 0 ? Verdict::pass : Verdict::settled;
}

void Gates::check(const Status& status) {
  if (!status.checking) return check_.reset();
  if (!check_) {
    if (auto item = tab_.item(status.current); item.ok()) start(check_, item.value(), tag::check);
  }
  const auto ending = check_ ? check_->ending() : std::nullopt;
  if (!ending) return;
  // The work may be good, so the agent is not asked to repair it.
  if (!ending->ran) {
    if (tab_.settle(status.current, Outcome::error, command_failure("its check could not run", *ending)).ok())
      check_.reset();
    return;
  }
  const bool passed = ending->status == 0;
  const std::string output = trimmed(ending->output);
  (void)tab_.annotate(status.current, tag::check_result, passed ? "passed" : "failed");
  const auto settled = tab_.settle(status.current, passed ? Outcome::ok : Outcome::check_failed,
                                   fmt::format("{}{}({})", output, output.empty() ? "" : "\n", ending->how));
  if (settled.ok()) check_.reset();
}

void Gates::record(Id id, tabq::Step step) {
  if (step == Step::prompt) {
    for (const auto stale : {tag::check_result, tag::repairs}) (void)tab_.annotate(id, stale, std::nullopt);
  } else if (auto item = tab_.item(id); step == Step::repair && item.ok()) {
    const auto before = std::strtoul(std::string(tag_of(item.value(), tag::repairs)).c_str(), nullptr, 10);
    (void)tab_.annotate(id, tag::repairs, std::to_string(before + 1));
  }
}

}  // namespace tabq::runner
