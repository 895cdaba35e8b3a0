/// The list of settings, and the Tab methods for settings, attributes and repeats.
/// Values are checked before the tab is locked, since checking a time may read the time zone's file.
#include "tabq/settings.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "handle.hpp"
#include "shm/turns/repeats.hpp"
#include "shm/turns/settings.hpp"

namespace tabq {
namespace {

using client::call;
using queue::Txn;

/// Takes a value as a person typed it, and returns the form to store. Throws Code::invalid for a bad value.
using Cleaner = std::string (*)(std::string_view value);

bool is_off(std::string_view value) { return value.empty() || value == "off"; }
std::string lower(std::string_view value) { return boost::to_lower_copy(std::string(value)); }

std::string as_duration(std::string_view value) { return format_duration(parse_duration(value).value()); }

std::string as_time_limit(std::string_view value) {
  if (parse_duration(value).value() == Millis(0)) fail(Code::invalid, "it must be more than 0s");
  return as_duration(value);
}

std::string as_host_timeout(std::string_view value) {
  if (parse_duration(value).value() < std::chrono::seconds(1)) fail(Code::invalid, "it must be at least 1s");
  return as_duration(value);
}

std::string as_duration_or_off(std::string_view value) {
  return is_off(value) || parse_duration(value).value() == Millis(0) ? "off" : as_duration(value);
}

std::string as_count(std::string_view value) {
  const auto count = queue::parse_count<std::uint32_t>(value);
  if (!count) fail(Code::invalid, "\"{}\" is not a whole number", value);
  return std::to_string(*count);
}

std::string as_count_or_off(std::string_view value) {
  return is_off(value) || value == "0" ? "off" : as_count(value);
}

/// 0 is refused, as it may mean either no retry or no limit.
std::string as_attempt_limit(std::string_view value) {
  if (is_off(value)) return "off";
  std::string count = as_count(value);
  if (count == "0") fail(Code::invalid, "give 1 for no retries, or off for no limit");
  return count;
}

std::string as_item_limit(std::string_view value) {
  std::string count = as_count_or_off(value);
  if (queue::parse_count<std::size_t>(count) > limits::tab_items)
    fail(Code::invalid, "a tab has at most {} items", grouped(limits::tab_items));
  return count;
}

/// A number of bytes that may end in k, M or G, with or without B or iB. Each is 1,024 times the last.
std::string as_byte_limit(std::string_view value) {
  if (is_off(value)) return "off";
  const std::size_t digits = std::min(value.find_first_not_of("0123456789."), value.size());
  const std::string unit = boost::trim_copy(lower(value.substr(digits)));
  double scale = unit.empty() || unit == "b" ? 1 : -1;
  for (const auto& [letter, bytes] :
       {std::pair<std::string, double>{"k", 0x1p10}, {"m", 0x1p20}, {"g", 0x1p30}}) {
    if (unit == letter || unit == letter + "b" || unit == letter + "ib") scale = bytes;
  }
  const auto number = queue::parse_count<double>(value.substr(0, digits));
  if (number == 0 && scale > 0) return "off";
  const double bytes = number.value_or(0) * scale;
  if (bytes >= 1 && bytes <= limits::tab_bytes) return fmt::format("{:.0f}", bytes);
  fail(Code::invalid, "\"{}\" is not a size of up to 1G, such as 65536 or 64M", value);
}

/// A count that may end in k or M.
std::string as_tokens(std::string_view value) {
  if (is_off(value)) return "off";
  const char unit = lower(value).back();
  const double scale = unit == 'k' ? 1e3 : unit == 'm' ? 1e6 : 1;
  const auto number = queue::parse_count<double>(value.substr(0, value.size() - (scale > 1 ? 1 : 0)));
  const double tokens = number.value_or(-1) * scale;
  if (tokens == 0) return "off";
  if (tokens >= 1 && tokens <= 1e15) return fmt::format("{:.0f}", tokens);
  fail(Code::invalid, "\"{}\" is not a number of tokens, such as 500000 or 2M", value);
}

std::string as_dollars(std::string_view value) {
  if (is_off(value)) return "off";
  const double dollars =
      queue::parse_count<double>(value.substr(value.starts_with('$') ? 1 : 0)).value_or(-1);
  if (dollars >= 1e-9 && dollars <= 1e9) return fmt::to_string(dollars);
  // 0 is refused, since a person may mean "spend nothing" by it.
  fail(Code::invalid, "\"{}\" is neither off nor an amount of dollars above 0, such as 20 or 2.50", value);
}

std::string as_flag(std::string_view value) {
  const std::string word = lower(value);
  if (word == "true" || word == "on" || word == "yes" || word == "1") return "true";
  if (word == "false" || word == "off" || word == "no" || word == "0") return "false";
  fail(Code::invalid, "\"{}\" is neither true nor false", value);
}

std::string as_text(std::string_view value) { return is_off(value) ? "" : clean_prompt(value).value(); }

std::string as_time(std::string_view value) {
  return is_off(value) ? "off" : format_time(parse_time(value).value());
}

std::string as_limit_policy(std::string_view value) {
  std::string word = lower(value);
  if (word != "stop" && word != "wait") fail(Code::invalid, "\"{}\" is neither stop nor wait", value);
  return word;
}

std::string as_hotkey(std::string_view value) {
  if (is_off(value)) return "off";
  std::string key = lower(value);
  // Ctrl with h, i, j, m or [ is Backspace, Tab, Enter or Esc to a terminal.
  constexpr std::string_view usable = "abcdefgklnopqrstuvwxyz\\]^_";
  if (key.size() != 6 || !key.starts_with("ctrl-") || usable.find(key[5]) == std::string_view::npos) {
    fail(Code::invalid, "\"{}\" is not a hotkey; write off, or ctrl- and one of {}", value, usable);
  }
  return key;
}

struct SettingSpec {
  std::string_view name;
  Cleaner clean;
  std::string_view built_in;  ///< Empty for a timing, whose default comes from the owner.
  std::string_view help;      ///< If empty, the setting is listed only while it is set.
};

constexpr std::string_view canned_help = "a saved prompt that the popup and the panel offer; up to canned.9";

constexpr auto setting_specs = std::to_array<SettingSpec>({
    {"countdown", as_duration, "", "wait this long before sending each item, once it could go"},
    {"spacing", as_duration, "", "the least time from sending one item to sending the next"},
    {"boot_grace", as_duration, "", "wait this long after a new agent first becomes idle"},
    {"confirm_timeout", as_time_limit, "", "stop an item whose turn has not started this long after Enter"},
    {"settle", as_duration, "",
     "wait this long after you type, or after unsent text, a menu or a dialog goes"},
    {"guard_expiry", as_duration_or_off, "",
     "send despite unsent text or a menu that is this old; off is never"},
    {"prefix", as_text, "", "text to put before each prompt, but not before slash or raw ! commands"},
    {"canned.1", as_text, "", canned_help},
    {"canned.2", as_text, "", ""},
    {"canned.3", as_text, "", ""},
    {"canned.4", as_text, "", ""},
    {"canned.5", as_text, "", ""},
    {"canned.6", as_text, "", ""},
    {"canned.7", as_text, "", ""},
    {"canned.8", as_text, "", ""},
    {"canned.9", as_text, "", ""},
    {"fallback", as_text, "", "a prompt, or a canned prompt's number, to send when the queue is empty"},
    {"fallback_limit", as_count, queue::default_fallback_limit,
     "send the fallback at most this many times in a row"},
    {"hold_on_question", as_flag, "false", "hold the queue when a turn ends with a question"},
    {"max_turns", as_count_or_off, "off", "pause after this many turns from the queue"},
    {"stop_at", as_time, "off", "pause at this time (07:00, or RFC 3339), once"},
    {"on_limit", as_limit_policy, queue::default_on_limit,
     "at a usage limit: wait and then send \"continue\", or stop"},
    {"limit_backoff", as_time_limit, queue::default_limit_backoff,
     "the first wait at a usage limit that gives no time; it doubles, up to 30m"},
    {"command_timeout", as_time_limit, "10m", "the time limit of --if, --check, setup and commit hooks"},
    {"setup", as_text, "", "a command that tabq work runs in the workspace before each item"},
    {"copy", as_text, ".claude/settings.local.json CLAUDE.local.md AGENTS.override.md",
     "ignored files that tabq work brings into each workspace, as patterns with spaces between"},
    {"turn_timeout", as_duration_or_off, "2h", "tabq work ends a turn that has run this long"},
    {"idle_timeout", as_duration_or_off, "20m",
     "tabq work ends a turn that shows no sign of life for this long"},
    {"ask_timeout", as_duration, "10m", "tabq work denies an agent's request that has waited this long"},
    {"host_timeout", as_host_timeout, "30s",
     "a hub sets aside the items of this host once it is silent this long"},
    {"max_failures", as_count_or_off, queue::default_max_failures,
     "pause when workers set aside this many items in a row"},
    {"max_cost", as_dollars, "off", "pause when the agents of workers have reported this many dollars"},
    {"max_tokens", as_tokens, "off", "pause when the agents of workers have reported this many tokens"},
    {"max_attempts", as_attempt_limit, queue::default_max_attempts,
     "set a claimed item aside when it has failed this many times"},
    {"retry_backoff", as_duration, queue::default_retry_backoff,
     "the wait after a claimed item's second failure; it doubles, up to 1h"},
    {"lease", as_duration_or_off, "off", "a claim that is not extended for this long counts as a failure"},
    {"max_items", as_item_limit, "off", "a push waits, or is refused, while the tab has this many items"},
    {"max_bytes", as_byte_limit, "off", "the same for the size of the tab's items, such as 64M"},
    {"notify", as_text, "", "a command that gets each notification as JSON on standard input"},
    {"notify_terminal", as_flag, "true", "send notifications to the agent's terminal"},
    {"notify_desktop", as_flag, "true", "send notifications to the desktop, where there is a session bus"},
    {"notify_after", as_duration_or_off, "15m", "notify of a hold or a turn that is this old"},
    {"autostart", as_flag, "false", "start the tab's agent, detached, when an item arrives"},
    {"replay", as_flag, "false", "tabq up restarts the agent and sends a cut-off item again"},
    {"keep_output", as_duration, "1d", "how long tabq tail still works after the agent has gone"},
    {"compose_key", as_hotkey, "ctrl-q", "the key that opens tabq compose over the agent"},
    {"detach_key", as_hotkey, "ctrl-\\", "the key that leaves tabq attach"},
});

const SettingSpec& find_spec(std::string_view name) {
  const auto* found = std::ranges::find(setting_specs, name, &SettingSpec::name);
  if (found != setting_specs.end()) return *found;
  std::string names;
  for (const SettingSpec& each : setting_specs) {
    if (!each.help.empty()) names += fmt::format("{}{}", names.empty() ? "" : ", ", each.name);
  }
  fail(Code::invalid, "there is no setting \"{}\"; there are {}", name, names);
}

std::string clean_setting(std::string_view name, std::string_view value) {
  const SettingSpec& setting = find_spec(name);
  try {
    return setting.clean(value);
  } catch (const Failure& failure) {
    throw Failure(Code::invalid, fmt::format("bad value for {}: {}", name, failure.what()));
  }
}

/// If `spec` is a timing, returns its value in `timings`. Otherwise returns `text`.
std::string timing_or(const SettingSpec& spec, const Timings& timings, std::string_view text) {
  for (const auto& [name, field] : queue::timing_settings) {
    if (name != spec.name) continue;
    return spec.clean == as_duration_or_off && timings.*field == Millis(0) ? "off"
                                                                           : format_duration(timings.*field);
  }
  return std::string(text);
}

Setting describe_setting(const Txn& t, const SettingSpec& spec) {
  return {std::string(spec.name),
          timing_or(spec, queue::timings(t), queue::text_setting(t, spec.name, spec.built_in)),
          !queue::tab_attribute(t, spec.name), std::string(spec.help)};
}

}  // namespace

Result<std::string> check_setting(std::string_view name, std::string_view value) {
  return attempt([&] { return clean_setting(name, value); });
}

std::vector<Setting> known_settings() {
  std::vector<Setting> all;
  all.reserve(setting_specs.size());
  for (const SettingSpec& spec : setting_specs)
    all.push_back({std::string(spec.name), timing_or(spec, {}, spec.built_in), true, std::string(spec.help)});
  return all;
}

Result<std::vector<Setting>> Tab::settings() {
  return call<std::vector<Setting>>(*handle_, [](Txn& t) {
    std::vector<Setting> all;
    for (const SettingSpec& spec : setting_specs) {
      if (!spec.help.empty() || queue::stored_setting(t, spec.name)) all.push_back(describe_setting(t, spec));
    }
    return all;
  });
}

Result<std::string> Tab::setting(std::string_view name) {
  return call<std::string>(*handle_, [&](Txn& t) { return describe_setting(t, find_spec(name)).value; });
}

Result<Timings> Tab::timings(const Timings& defaults) {
  return call<Timings>(*handle_, [&](Txn& t) { return queue::timings(t, defaults); });
}

Result<> Tab::set(std::string_view name, std::string_view value) {
  return attempt([&] {
    handle_->refuse_inside_worker("change a setting");
    const auto clean = value == "default" ? std::nullopt : std::optional(clean_setting(name, value));
    call<void>(*handle_, [&](Txn& t) { queue::set_setting(t, name, clean); }).value();
  });
}

Result<> Tab::set_defaults(const Attributes& defaults) {
  return attempt([&] {
    Attributes clean;
    for (const auto& [name, value] : defaults) clean[name] = clean_setting(name, value);
    call<void>(*handle_, [&](Txn& t) { queue::set_defaults(t, clean); }).value();
  });
}

Result<Attributes> Tab::attributes() { return call(*handle_, queue::program_attributes); }

Result<> Tab::set_attribute(std::string_view tag, std::optional<std::string_view> value) {
  return call(*handle_, queue::set_program_attribute, tag, value);
}

Result<std::uint32_t> Tab::add_repeat(const Repeat& repeat) {
  return client::call_outside_worker(*handle_, "add a repeat", queue::add_repeat, repeat);
}

Result<std::vector<Repeat>> Tab::repeats() { return call(*handle_, queue::repeats); }

Result<> Tab::edit_repeat(std::uint32_t id, std::string_view text, std::optional<std::string_view> if_text) {
  return client::call_outside_worker(*handle_, "edit a repeat", queue::edit_repeat, id, text, if_text);
}

Result<> Tab::remove_repeat(std::uint32_t id) { return call(*handle_, queue::remove_repeat, id); }

}  // namespace tabq
