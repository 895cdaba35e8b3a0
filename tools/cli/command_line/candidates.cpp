#include "candidates.hpp"

#include <strings.h>

#include <algorithm>
#include <utility>

#include "base/text/strings.hpp"
#include "tabq/settings.hpp"
#include "tools/agents/terminal/profiles/profiles.hpp"
#include "tools/cli_common/table.hpp"
#include "tools/cli_common/tabs.hpp"
#include "verb.hpp"

namespace tabq::cli {
namespace {

/// Keeps completion fast on a large tab.
constexpr std::size_t max_items = 500;
constexpr std::size_t help_columns = 72;

/// Splits "a|b|c" into its choices, without brackets or dots.
std::vector<std::string> choices(std::string_view word) {
  std::vector<std::string> all;
  for (const auto part : split(word, '|')) {
    auto& choice = all.emplace_back(part.substr(0, part.find("...")));
    std::erase_if(choice, [](char byte) { return byte == '[' || byte == ']'; });
  }
  return all;
}

bool is_literal(std::string_view word) { return !word.empty() && word[0] >= 'a' && word[0] <= 'z'; }

/// One operand position.
struct Slot {
  std::vector<std::string> choices;
  bool repeats = false;
};

/// Splits a usage such as "DURATION [TEXT... | -] | ls | rm ID" into its alternative forms. A " | " outside
/// brackets starts another form; inside brackets it adds a choice to the last slot.
std::vector<std::vector<Slot>> forms_of(std::string_view usage) {
  std::vector<std::vector<Slot>> forms(1);
  std::ptrdiff_t depth = 0;
  bool another_choice = false;
  for (const auto word : split(usage, ' ')) {
    depth += std::ranges::count(word, '[') - std::ranges::count(word, ']');
    if (word == "|") {
      another_choice = depth > 0;
      if (depth == 0) forms.emplace_back();
    } else if (!word.empty() && !word.ends_with("--")) {
      auto& slot = std::exchange(another_choice, false) ? forms.back().back() : forms.back().emplace_back();
      std::ranges::copy(choices(word), std::back_inserter(slot.choices));
      slot.repeats = slot.repeats || word.find("...") != std::string_view::npos;
    }
  }
  return forms;
}

bool admits(const Slot& slot, const std::string& operand) {
  return std::ranges::any_of(slot.choices,
                             [&](const auto& each) { return !is_literal(each) || each == operand; });
}

/// Returns what may follow the operands `given`: literals such as "ls", and placeholders such as "ID".
std::vector<std::string> next_operands(std::string_view usage, std::span<const std::string> given) {
  std::vector<std::string> next;
  for (const auto& form : forms_of(usage)) {
    auto slot = form.begin();
    for (auto operand = given.begin(); operand != given.end() && slot != form.end(); ++operand) {
      slot = admits(*slot, *operand) ? slot + (slot->repeats ? 0 : 1) : form.end();
    }
    if (slot != form.end()) std::ranges::copy(slot->choices, std::back_inserter(next));
  }
  return next;
}

/// Checked first, because opening or listing tabs would start a broker.
bool broker_runs() { return broker_status().ok(); }

class CandidateFinder {
 public:
  CandidateFinder(const VerbSpec& verb, Candidates& found) : verb_(verb), found_(found) {}

  void find(std::span<const std::string> words) {
    const Option* waiting = nullptr;
    bool literal = false;
    for (std::size_t i = 1; i + 1 < words.size(); ++i) {
      if (waiting != nullptr) {
        args_.options[std::exchange(waiting, nullptr)->name] = {words[i]};
      } else if (!literal && words[i].size() > 1 && words[i][0] == '-') {
        literal = words[i] == "--";
        waiting = take_option(words[i]);
      } else if (verb_.operands.command_line) {
        found_.command = i;
        return;
      } else {
        args_.operands.push_back(words[i]);
      }
    }
    const auto& last = words.back();
    if (waiting != nullptr) return values_of(*waiting, "");
    if (!literal && last.starts_with('-')) return options(last);
    if (verb_.operands.command_line) found_.command = words.size() - 1;
    for (const auto& each : next_operands(verb_.operands.usage, args_.operands)) operands(each);
  }

 private:
  void offer(const std::string& word, std::string_view help = {}) {
    found_.words.push_back({prefix_ + word, fit(printable(help), help_columns)});
  }

  /// Records an option word in args_. Returns the option if its value is the next word, or else null.
  const Option* take_option(const std::string& word) {
    const auto* option = verb_.option_in(word);
    if (option == nullptr) return nullptr;
    const auto value = word[1] == '-' ? word.find('=') + 1 : word.size() > 2 ? 2 : 0;
    args_.options[option->name] = {word.substr(value)};
    return value == 0 && !option->value.empty() ? option : nullptr;
  }

  void options(const std::string& typed) {
    const auto equals = typed.find('=');
    if (const auto* option = verb_.option_in(typed); option != nullptr && equals != std::string::npos) {
      return values_of(*option, typed.substr(0, equals + 1));
    }
    for (const auto& option : verb_.options) {
      if (option.repeatable || !args_.has(option)) offer("--" + std::string(option.name), option.help);
    }
    offer("--help", "Print this help");
  }

  void values_of(const Option& option, std::string prefix) {
    prefix_ = std::move(prefix);
    for (const auto& choice : choices(option.value)) values(choice);
  }

  void operands(const std::string& what) {
    if (what == "KEY") {
      for (const auto& setting : known_settings()) offer(setting.name, setting.help);
    } else if (what == "VALUE") {
      const auto takes = [this](const char* word) {
        auto clean = check_setting(args_.operands.back(), word);
        return clean.ok() && clean.value() == word;
      };
      for (const char* word : {"true", "false", "stop", "wait", "off"}) {
        if (takes(word) && !takes("any text")) offer(word);
      }
      offer("default");
    } else {
      values(what);
    }
  }

  void values(const std::string& what) {
    if (is_literal(what)) offer(what);
    if (what.starts_with("FILE")) found_.files = true;
    if (what == "PROFILE") {
      for (const auto& profile : agents::list_profiles()) offer(profile.name);
    }
    if (what == "TAB" && broker_runs()) {
      for (const auto& tab : list_tabs().value()) {
        if (printable(tab) == tab) offer(tab);
      }
    }
    if (what.ends_with("ID") && broker_runs()) ids();
  }

  void ids() {
    auto tab = find_tab(args_);
    if (!tab) return;
    if (verb_.name == "every") {
      for (const auto& repeat : tab->repeats().value())
        offer(std::to_string(repeat.id), preview(repeat.text).text);
      return;
    }
    const auto listing = tab->items({.limit = max_items}).value();
    for (const auto& item : listing.items) {
      const auto id = std::to_string(item.id);
      if (std::ranges::count(args_.operands, id) == 0) offer(id, preview(item.data, item.attributes).text);
    }
  }

  const VerbSpec& verb_;
  Candidates& found_;
  Args args_;
  std::string prefix_;
};

}  // namespace

Candidates candidates(std::span<const std::string> words) {
  Candidates found;
  if (words.size() == 1 && words[0].starts_with('-')) {
    found.words = {{"--help", "List the verbs"}, {"--version", "Print the version"}};
  } else if (words.size() == 1 || (words.size() == 2 && words[0] == "help")) {
    for (const auto& verb : verbs())
      found.words.push_back({std::string(verb.name), std::string(verb.summary)});
    if (words.size() == 1) found.words.push_back({"help", "Print a verb's options and examples"});
  } else if (!words.empty()) {
    CandidateFinder(find_verb(words[0]), found).find(words);
  }
  std::erase_if(found.words, [&words](const Candidate& each) {
    return strncasecmp(each.word.c_str(), words.back().c_str(), words.back().size()) != 0;
  });
  return found;
}

}  // namespace tabq::cli
