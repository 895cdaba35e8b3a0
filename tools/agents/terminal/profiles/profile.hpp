/// All that differs between agents, as data. docs/profiles.md describes each key.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "tabq/result.hpp"
#include "tabq/types.hpp"

namespace tabq::agents {

using Strings = std::vector<std::string>;
using StringMap = std::map<std::string, std::string>;

struct Profile {
  struct Launch {
    Strings args;           ///< Go before the user's own.
    Strings args_unless;    ///< With one of these among the user's own, there are none.
    Strings default_env;    ///< As env, but a value of the user's stays.
    Strings env;            ///< NAME=VALUE
    StringMap json_env;     ///< JSON by variable, to be joined with what the user has in it.
    StringMap files;        ///< Text by relative path.
    Strings extra_env;      ///< As env, but only if the user's arguments fit one of extra_env_for.
    Strings extra_env_for;  ///< Extended patterns, as for file names.
  };
  struct Status {
    /// What stands behind Source::owner.
    enum class Own : std::uint8_t { nothing, title, plugin, quiet };
    enum class Session : std::uint8_t { none, codex, gemini };
    std::optional<Source> source;  ///< Empty: any.
    Own own = Own::nothing;
    std::string app;
    bool quick_turns = false;
    Session session = Session::none;  ///< The format of the files in which it records its conversations.
    bool needs_reply = false;
    bool tells_tools = false;
    Strings limit_words;
    /// No wait mends these, whatever else the message says.
    Strings error_words{"too long",       "too large",      "context limit",
                        "context length", "context window", "disk quota"};
    Strings limit_dialogs;
    Strings resting;  ///< Patterns, as for file names.
    Strings rewritten;
    bool adds_text = false;
    Strings working_titles;
    Strings blocked_titles;
    Strings done_titles;
    Millis quiet{12000};
  };
  struct Box {
    enum class Find : std::uint8_t { keys, prompt, bar, mark };
    Find find = Find::keys;
    std::string prompt;
    Strings same_prompts;
    Strings other_prompts;
    std::string rule;
    std::string scrolled;
    bool cursor_visible = false;
    bool loses_cursor = false;
    std::string frame;
    bool placeholder = false;
    Strings placeholder_words;
    bool right_prompt = false;
    StringMap modes;  ///< The name of an input mode, by the text that shows it.
    std::string spinner;
    Strings choice_marks;
    Millis echo{2000};
    std::size_t footer_rows = 3;
    Strings dialog_words;
    Strings picker_words;
  };
  /// How the entries above the box start.
  struct Transcript {
    Strings prompt;
    Strings reply;
    Strings error;
    Strings interrupted;
    Strings finished;
    Strings ignore;
    Millis delay{0};
  };
  struct Paste {
    enum class Bang : std::uint8_t { plain, space, refuse };
    Bang bang = Bang::space;
    std::size_t piece_bytes = 0;  ///< Zero is no limit, here and for lines.
    std::size_t piece_lines = 0;
    bool trailing_space = false;
    bool bare_commands = false;
    std::string folded;
    Strings attachments;
    Millis delay{0};
    Millis enter_delay{100};
  };

  std::string name;
  std::string description;
  Strings programs;
  Strings packages;
  Launch launch;
  Status status;
  Box box;
  Transcript transcript;
  Paste paste;
  Strings commands;         ///< Slash commands that may start no turn.
  Strings pickers;          ///< Those that open a picker when bare.
  Strings switch_commands;  ///< How those start that load another conversation, and tell nobody.
  std::string clear_command;
  std::string compact_command;
  Timings timings;
};

struct ProfileText {
  std::string origin;  ///< The file's name, for messages.
  std::string toml;
};

// In these, a later text overrides single keys of those before it. They throw a Failure that names the file
// and line of a fault.

Profile parse_profile(std::string_view name, std::span<const ProfileText> texts);
/// The texts as one.
std::string merge_profile(std::span<const ProfileText> texts);

}  // namespace tabq::agents
