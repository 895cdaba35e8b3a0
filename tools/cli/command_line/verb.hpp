/// Describes a verb as data. The parser, the help, the completions and the manual are all made from it.
///
/// To add a verb, write tools/cli/verbs/GROUP/NAME.cpp with a Registration in it. No other file changes.
/// Each verb has a namespace of its own, because all of them are compiled as one unit.
#pragma once

// Included here because nearly every verb uses them.
#include <fmt/format.h>

#include <algorithm>

#include "tools/cli_common/args.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/tabs.hpp"

namespace tabq::cli {

/// The sections of the help, in order. Each is a folder of tools/cli/verbs.
enum class Group : std::uint8_t {
  basics,
  work,
  queue,
  plans,
  sending,
  views,
  agents,
  scripts,
  profiles,
  maintenance
};

struct Operands {
  static constexpr std::size_t many = SIZE_MAX;

  std::string_view usage;  ///< Such as "ID [TEXT... | -]". candidates.cpp parses this for completion.
  std::size_t min = 0;
  std::size_t max = 0;
  bool command_line = false;  ///< The operands are another program's command line, options included.
};

/// The help is sorted by group, and then by number. The numbers leave gaps for new verbs.
using Place = std::pair<Group, int>;
/// Carries out a verb. Returns the exit status, or throws a Failure.
using Handler = std::function<Exit(const Args&)>;

/// What a verb does when a hub is named.
enum class OnHub : std::uint8_t {
  refuses,      ///< It acts locally, and refuses --hub.
  own_workers,  ///< The same, but it also reaches this machine's workers of `tabq work --hub`.
  acts,         ///< It takes --hub, as do those below.
  shows,        ///< It prints commands to run next, and the questions of agents.
  connects,     ///< It connects by itself.
};

struct VerbSpec {
  std::string_view summary;
  std::vector<std::string_view> synonyms;  ///< Words that are not accepted, but suggest this verb.
  Operands operands;
  std::vector<Option> options;
  std::string_view details;
  std::vector<std::string_view> examples;  ///< At least one.
  OnHub hub = OnHub::refuses;
  // Registration sets these.
  std::string_view name;
  Place place;
  Handler run;

  /// Returns the option that a word such as "--tab", "--tab=web" or "-tweb" gives, or null.
  [[nodiscard]] const Option* option_in(std::string_view word) const;
};

/// Adds a verb to verbs() before main() starts.
struct Registration {
  Registration(std::string_view name, Place place, Handler run, VerbSpec verb);
  /// For a verb that exits 0 unless it throws.
  Registration(std::string_view name, Place place, void (*run)(const Args&), VerbSpec verb);
};

/// Every verb, in the order of the help.
const std::vector<VerbSpec>& verbs();
/// Returns the verb with this name. For an unknown name, throws with a suggestion.
const VerbSpec& find_verb(std::string_view name);

/// Whether `typed` could be `word` with a typing mistake, or cut short.
bool is_typo_of(std::string_view typed, std::string_view word);

/// Parses the words after a verb (parser.cpp). Returns nullopt if they ask for help. Throws on bad usage.
std::optional<Args> parse(const VerbSpec& verb, std::span<const std::string> words);

}  // namespace tabq::cli
