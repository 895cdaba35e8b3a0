#include "settings.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "base/text/fail.hpp"
#include "tabq/text.hpp"

namespace tabq::queue {
namespace {

constexpr std::string_view defaults_tag = "defaults";

/// Each takes the text as a person gave it, and returns it as it is stored.
using Cleaner = std::string (*)(std::string_view value);

bool is_off(std::string_view value) { return value.empty() || value == "off"; }
std::string lower(std::string_view value) { return boost::to_lower_copy(std::string(value)); }

std::string as_duration(std::string_view value) { return format_duration(parse_duration(value).value()); }

std::string as_time_limit(std::string_view value) {
  if (parse_duration(value).value() == Millis(0)) fail(Code::invalid, "it must be more than 0s");
  return as_duration(value);
}

std::string as_duration_or_off(std::string_view value) {
  return is_off(value) || parse_duration(value).value() == Millis(0) ? "off" : as_duration(value);
}

std::string as_count(std::string_view value) {
  const auto count = parse_count<u32>(value);
  if (!count) fail(Code::invalid, "\"{}\" is not a whole number", value);
  return std::to_string(*count);
}

std::string as_count_or_off(std::string_view value) {
  return is_off(value) || value == "0" ? "off" : as_count(value);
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

struct Known {
  std::string_view name;
  Cleaner clean;
  std::string_view built_in;
  std::string_view help;
  Millis Timings::* timing = nullptr;  ///< If the owner gives its default.
};

constexpr std::string_view canned_help = "a canned prompt for the popup and the panel; up to canned.9";

constexpr auto known = std::to_array<Known>({
    {"countdown", as_duration, "", "wait this long before each item, once nothing else holds it",
     &Timings::countdown},
    {"spacing", as_duration, "", "the least time from one delivery to the next", &Timings::spacing},
    {"boot_grace", as_duration, "", "wait this long after the agent first reports idle",
     &Timings::boot_grace},
    {"confirm_timeout", as_time_limit, "", "stop an item whose turn has not started this long after Enter",
     &Timings::confirm_timeout},
    {"settle", as_duration, "", "wait this long after a key, or after a draft, picker or dialog clears",
     &Timings::settle},
    {"guard_expiry", as_duration_or_off, "", "a draft or picker this old stops holding; off is never",
     &Timings::guard_expiry},
    {"prefix", as_text, "", "a standing goal, put before each prompt but not before slash commands"},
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
    {"fallback_limit", as_count, "3", "send the fallback at most this many times in a row"},
    {"hold_on_question", as_flag, "false", "hold the queue when a turn ends with a question"},
    {"max_turns", as_count_or_off, "off", "pause after this many turns from the queue"},
    {"stop_at", as_time, "off", "pause at this time, once"},
    {"on_limit", as_limit_policy, "wait", "at a usage limit: wait and then send \"continue\", or stop"},
    {"limit_backoff", as_time_limit, "1m", "the first wait at a limit that names no time; it then doubles"},
    {"command_timeout", as_time_limit, "10m", "the time limit of an item's --if and --check commands"},
    {"notify", as_text, "", "a command that gets each notification as JSON on standard input"},
    {"notify_terminal", as_flag, "true", "send notifications to the agent's terminal"},
    {"notify_desktop", as_flag, "true", "send notifications to the desktop, where there is a session bus"},
    {"notify_after", as_duration_or_off, "15m", "notify of a hold or a turn that is this old"},
    {"autostart", as_flag, "false", "start the tab's agent, detached, when an item arrives"},
    {"replay", as_flag, "false", "tabq up restarts the agent and sends a cut-off item again"},
    {"keep_output", as_duration, "1d", "how long tabq tail still works after the agent has gone"},
    {"compose_key", as_hotkey, "ctrl-q", "opens the composer over the agent"},
    {"detach_key", as_hotkey, "ctrl-\\", "leaves tabq attach"},
});

const Known& find_known(std::string_view name) {
  const auto* found = std::ranges::find(known, name, &Known::name);
  if (found != known.end()) return *found;
  std::string names;
  for (const Known& each : known) {
    if (!each.help.empty()) names += fmt::format("{}{}", names.empty() ? "" : ", ", each.name);
  }
  fail(Code::invalid, "there is no setting \"{}\"; there are {}", name, names);
}

std::optional<std::string_view> stored(const Txn& t, std::string_view name) {
  if (const auto own = tab_attribute(t, name)) return own;
  return find_tag(tab_attribute(t, defaults_tag).value_or(""), name);
}

/// Does not commit.
void restart_turn_count(Txn& t) {
  if (t.q.counts.turns == 0) return;
  t.bump();
  t.set(t.q.counts.turns, 0);
}

void store_defaults(Txn& t, std::string_view bytes) {
  set_tab_attribute(t, defaults_tag, bytes.empty() ? std::nullopt : std::optional(bytes));
}

}  // namespace

std::string clean_setting(std::string_view name, std::string_view value) {
  const Known& setting = find_known(name);
  try {
    return setting.clean(value);
  } catch (const Failure& failure) {
    throw Failure(Code::invalid, fmt::format("bad value for {}: {}", name, failure.what()));
  }
}

void set_setting(Txn& t, std::string_view name, std::optional<std::string_view> value) {
  if (find_known(name).name == "max_turns") restart_turn_count(t);
  set_tab_attribute(t, name, value);
  t.commit();
}

void set_defaults(Txn& t, const Attributes& defaults) {
  const std::string bytes = encode_tags(defaults);
  const auto had = find_tag(tab_attribute(t, defaults_tag).value_or(""), "max_turns");
  if (!tab_attribute(t, "max_turns") && had != find_tag(bytes, "max_turns")) restart_turn_count(t);
  store_defaults(t, bytes);
}

void use_up_setting(Txn& t, std::string_view name) {
  if (tab_attribute(t, name)) return set_tab_attribute(t, name, std::nullopt);
  store_defaults(t, with_tag(tab_attribute(t, defaults_tag).value_or(""), name, std::nullopt));
}

std::vector<Setting> built_in_settings() {
  std::vector<Setting> all;
  all.reserve(known.size());
  for (const Known& setting : known) {
    all.push_back(
        {std::string(setting.name), std::string(setting.built_in), true, std::string(setting.help)});
  }
  return all;
}

Setting describe_setting(const Txn& t, std::string_view name) {
  const Known& setting = find_known(name);
  std::string value(text_setting(t, name));
  if (setting.timing != nullptr) {
    const Millis duration = timings(t).*setting.timing;
    value = setting.clean == as_duration_or_off && duration == Millis(0) ? "off" : format_duration(duration);
  }
  return {std::string(name), std::move(value), !tab_attribute(t, name), std::string(setting.help)};
}

std::vector<Setting> settings(const Txn& t) {
  std::vector<Setting> all;
  for (const Known& setting : known) {
    if (!setting.help.empty() || stored(t, setting.name)) all.push_back(describe_setting(t, setting.name));
  }
  return all;
}

Timings timings(const Txn& t) {
  Timings result = t.q.agent.defaults;
  for (const Known& setting : known) {
    const auto text = setting.timing != nullptr ? stored(t, setting.name) : std::nullopt;
    if (!text) continue;
    auto parsed = parse_duration(*text == "off" ? "0" : *text);
    if (parsed.ok()) result.*setting.timing = parsed.value();
  }
  return result;
}

std::string_view text_setting(const Txn& t, std::string_view name) {
  return stored(t, name).value_or(find_known(name).built_in);
}

u32 count_setting(const Txn& t, std::string_view name) {
  return parse_count<u32>(text_setting(t, name)).value_or(0);
}

std::string_view fallback_text(const Txn& t) {
  const std::string_view text = text_setting(t, "fallback");
  const bool canned = text.size() == 1 && text[0] >= '1' && text[0] <= '9';
  return canned ? text_setting(t, std::string("canned.").append(text)) : text;
}

}  // namespace tabq::queue
