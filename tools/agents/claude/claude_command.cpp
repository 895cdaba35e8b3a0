#include "claude_command.hpp"

#include <array>

#include "base/text/fail.hpp"
#include "tools/agents/protocol/agent_command.hpp"

namespace tabq::agents {
namespace {

using Words = std::vector<std::string>;
using Arguments = std::span<const std::string>;

struct StreamFlag {
  std::string_view names;  ///< The first is the one to add.
  std::string_view value;
  bool fixed = false;  ///< No other value will do.
};

constexpr std::array stream_flags{
    StreamFlag{"-p --print", ""},
    StreamFlag{"--verbose", ""},
    // Without this, a long reply is silent until it is whole, and looks like a hung stream.
    StreamFlag{"--include-partial-messages", ""},
    StreamFlag{"--input-format", "stream-json", true},
    StreamFlag{"--output-format", "stream-json", true},
    StreamFlag{"--permission-prompt-tool", "stdio"},
};

struct RefusedFlag {
  std::string_view names;
  std::string_view reason;
};

constexpr std::array refused_flags{
    RefusedFlag{"--worktree -w --tmux --cloud --environment --desktop",
                "Claude Code would work outside the item's directory"},
    RefusedFlag{"--bg --background", "Claude Code would exit before the work is done"},
    RefusedFlag{"--session-id", "each item needs a conversation of its own"},
};

/// `direct` is false behind an unknown wrapper, whose own short flags and operands are among `arguments`.
void refuse_unusable(Arguments arguments, bool direct) {
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::string& word = arguments[at];
    for (const auto& [names, reason] : refused_flags) {
      if (is_flag(word, names) && (direct || word.starts_with("--")))
        fail(Code::invalid, "the driver claude cannot use {}: {}", word, reason);
    }
    // Claude Code ignores such a prompt when its input is stream-json.
    if (direct && !word.starts_with('-') && (at == 0 || is_flag(arguments[at - 1], "-p --print"))) {
      fail(Code::invalid,
           "the driver claude cannot use the argument \"{}\": each item is the prompt. To put words before "
           "every item, set `prefix`",
           word);
    }
  }
}

}  // namespace

bool runs_claude(const Words& command) { return runs_agent(command, "claude"); }

Words with_stream_flags(Words command) {
  const bool direct = runs_claude(command);
  const auto first = command.begin() + static_cast<std::ptrdiff_t>(first_argument_at(command));
  const Arguments arguments(first, command.end());
  refuse_unusable(arguments, direct);
  Words added;
  for (const auto& [names, value, fixed] : stream_flags) {
    const auto name = names.substr(0, names.find(' '));
    const auto given = flag_values(arguments, names);
    for (const auto other : given) {
      if (fixed && other != value) {
        fail(Code::invalid,
             "the driver claude needs {} {}, not \"{}\"; leave it out, or use --driver command", name, value,
             other);
      }
    }
    if (!given.empty()) continue;
    added.emplace_back(name);
    if (!value.empty()) added.emplace_back(value);
  }
  // Before the user's flags, none of those can take these for its values. Only the end is sure to be past
  // the arguments of an unknown wrapper.
  command.insert(direct ? first : command.end(), added.begin(), added.end());
  return command;
}

}  // namespace tabq::agents
