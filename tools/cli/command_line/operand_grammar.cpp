#include "operand_grammar.hpp"

#include <algorithm>
#include <utility>

#include "base/text/strings.hpp"

namespace tabq::cli {
namespace {

/// One operand position.
struct Slot {
  std::vector<std::string> choices;
  bool repeats = false;
};

/// Splits a usage into its alternative forms. A " | " outside brackets starts another form; inside brackets
/// it adds a choice to the last slot.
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

}  // namespace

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

std::vector<std::string> choices(std::string_view word) {
  std::vector<std::string> all;
  for (const auto part : split(word, '|')) {
    auto& choice = all.emplace_back(part.substr(0, part.find("...")));
    std::erase_if(choice, [](char byte) { return byte == '[' || byte == ']'; });
  }
  return all;
}

bool is_literal(std::string_view word) { return !word.empty() && word[0] >= 'a' && word[0] <= 'z'; }

}  // namespace tabq::cli
