#include "notifier.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "desktop.hpp"
#include "item_commands.hpp"

namespace tabq::runner {
namespace {

constexpr Millis notify_timeout = std::chrono::minutes(1);
constexpr std::size_t max_running = 16;

Status status_or_blank(Tab& tab) {
  auto status = tab.status();
  return status.ok() ? status.value() : Status{};
}

std::string to_json(const Alert& alert, const Status& status) {
  using Json = nlohmann::ordered_json;
  const auto outcome = alert.outcome ? alert.outcome : status.outcome;
  const Json json{{"event", alert.event},
                  {"tab", status.tab},
                  {"time", format_time(clock::utc())},
                  {"message", alert.message},
                  {"fix", alert.fix.empty() ? Json() : Json(alert.fix)},
                  {"item", alert.item != 0 ? Json(alert.item) : Json()},
                  {"outcome", outcome ? Json(name(*outcome)) : Json()},
                  {"hold", status.hold ? Json(name(*status.hold)) : Json()},
                  {"age_ms", status.hold ? Json(status.hold_age.count()) : Json()},
                  {"items", status.items - status.parked}};
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

Notifier::Notifier(Tab& tab, Show show, Wake wake, Sharing sharing)
    : tab_(tab),
      show_(std::move(show)),
      wake_(std::move(wake)),
      sharing_(std::move(sharing)),
      alerts_(status_or_blank(tab)) {}

void Notifier::on_ended(const Turn& turn, const Status& status) {
  if (const auto alert = alerts_.on_ended(turn, status.tab)) send(*alert, status);
}

void Notifier::on_stuck(const std::vector<Dependent>& stuck, const Status& status) {
  // One failure can block a long chain of items, and gets only one notification.
  const auto first = std::ranges::min_element(stuck, {}, &Dependent::id);
  if (first != stuck.end()) send_once(Alerts::stuck(*first, status.tab), status);
}

void Notifier::send_once(const Alert& alert, const Status& status) {
  if (!sharing_.claim || sharing_.claim(alert)) send(alert, status);
}

std::optional<Millis> Notifier::update(const Status& status, bool unreported) {
  collect_commands();
  auto after = parse_duration(setting("notify_after"));
  const auto age = after.ok() ? std::optional(after.value()) : std::nullopt;
  for (const Alert& alert : alerts_.update(status, age, unreported)) send_once(alert, status);
  return alerts_.due_in(status, age);
}

void Notifier::send(const Alert& alert, const Status& status) {
  show(alert.message);
  show_on_desktop(alert.fix.empty() ? alert.message : alert.message + '\n' + alert.fix);
  const std::string script = setting("notify");
  if (script.empty()) return;
  if (running_.size() >= max_running) return warn("The notify command was not run: too many still run.");
  running_.emplace_back(Command::Spec{.script = script,
                                      .input = to_json(alert, status),
                                      .env = command_env(tab_, alert.item),
                                      .limit = notify_timeout,
                                      .detached = true},
                        wake_);
}

std::string Notifier::setting(std::string_view name) {
  auto value = tab_.setting(name);
  return value.ok() ? value.value() : "";
}

void Notifier::show(std::string_view message) {
  if (setting("notify_terminal") != "false") show_(fmt::format("{}: {}", printable(tab_.name()), message));
}

void Notifier::warn(const std::string& problem) { sharing_.warn ? sharing_.warn(problem) : show(problem); }

/// A failure is not reported, since a machine reached by ssh often has a session bus but no desktop.
void Notifier::show_on_desktop(std::string_view text) {
  if (setting("notify_desktop") == "false" || on_desktop_.size() >= max_running) return;
  if (const auto command = desktop_notification("tabq: " + printable(tab_.name()), text))
    on_desktop_.emplace_back(*command, wake_);
}

void Notifier::collect_commands() {
  on_desktop_.remove_if([](const Command& command) { return command.ending().has_value(); });
  running_.remove_if([&](const Command& command) {
    const auto ending = command.ending();
    if (!ending) return false;
    const std::string failure = ending->status == 0 ? "" : ending->how;
    if (std::exchange(failure_, failure) != failure && !failure.empty())
      warn(fmt::format("The notify command failed: {}.", failure));
    return true;
  });
}

}  // namespace tabq::runner
