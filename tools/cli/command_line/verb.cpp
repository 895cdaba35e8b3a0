#include "verb.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <tuple>

namespace tabq::cli {
namespace {

/// A function-local static, so that the vector is constructed before any Registration uses it.
std::vector<VerbSpec>& registry() {
  static std::vector<VerbSpec> all;
  return all;
}

/// Returns the verbs that have `word` as a synonym, or else those that are spelt like it.
std::vector<std::string_view> suggestions(const std::string& word) {
  std::vector<std::string_view> meant;
  std::vector<std::string_view> similar;
  for (const auto& verb : verbs()) {
    if (verb.name == word || std::ranges::count(verb.synonyms, word) > 0) meant.push_back(verb.name);
    if (is_typo_of(word, verb.name)) similar.push_back(verb.name);
  }
  if (is_typo_of(word, "help")) similar.emplace_back("--help");
  if (is_typo_of(word, "version") || word == "-v") similar.emplace_back("--version");
  return meant.empty() ? similar : meant;
}

Handler exiting_zero(void (*run)(const Args&)) {
  return [run](const Args& args) {
    run(args);
    return Exit::done;
  };
}

}  // namespace

const Option* VerbSpec::option_in(std::string_view word) const {
  const auto found = std::ranges::find_if(options, [word](const Option& option) {
    if (word.starts_with("--")) return word.substr(2, word.find('=') - 2) == option.name;
    return word.size() > 1 && word[0] == '-' && word[1] == option.letter;
  });
  return found != options.end() ? &*found : nullptr;
}

Registration::Registration(std::string_view name, Place place, Handler run, VerbSpec verb) {
  std::tie(verb.name, verb.place, verb.run) = std::tuple(name, place, std::move(run));
  if (verb.hub >= OnHub::acts)
    verb.options.insert(verb.options.end(), {hub_option, remote_option, trust_option});
  const auto next = std::ranges::upper_bound(registry(), verb.place, {}, &VerbSpec::place);
  registry().insert(next, std::move(verb));
}

Registration::Registration(std::string_view name, Place place, void (*run)(const Args&), VerbSpec verb)
    : Registration(name, place, exiting_zero(run), std::move(verb)) {}

const std::vector<VerbSpec>& verbs() { return registry(); }

const VerbSpec& find_verb(std::string_view name) {
  if (const auto found = std::ranges::find(verbs(), name, &VerbSpec::name); found != verbs().end())
    return *found;
  const auto problem = "there is no verb " + in_quotes(name);
  if (const auto likely = suggestions(boost::to_lower_copy(std::string(name))); !likely.empty()) {
    refuse(fmt::format("{}; did you mean `tabq {}`?", problem, fmt::join(likely, "` or `tabq ")));
  }
  if (name.starts_with('-')) refuse("options follow the verb, as in: tabq ls -t web");
  if (name.find(' ') != std::string_view::npos) refuse(problem + "; to queue it as a prompt, use `tabq add`");
  refuse(problem + "; `tabq --help` lists the verbs, and `tabq run -- COMMAND` starts an agent");
}

bool is_typo_of(std::string_view typed, std::string_view word) {
  const auto same = std::ranges::mismatch(typed, word).in1 - typed.begin();
  typed.remove_prefix(same);
  word.remove_prefix(same);
  if (typed.empty()) return same >= 3 || word.size() == 1;
  if (word.empty()) return typed.size() == 1;
  // At the first difference, a letter is extra, missing, wrong, or swapped with the next.
  return typed.substr(1) == word || typed == word.substr(1) || typed.substr(1) == word.substr(1) ||
         (typed.size() > 1 && word.size() > 1 && typed[0] == word[1] && typed[1] == word[0] &&
          typed.substr(2) == word.substr(2));
}

}  // namespace tabq::cli
