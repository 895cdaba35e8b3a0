#include "launch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <filesystem>
#include <fstream>
#include <random>

#include "base/os/proc.hpp"
#include "base/text/fail.hpp"
#include "tabq/tabq.hpp"
#include "tabq/text.hpp"
#include "tools/agents/terminal/profiles/command_line.hpp"
#include "tools/agents/terminal/profiles/json_env.hpp"
#include "tools/agents/terminal/profiles/profiles.hpp"
#include "tools/agents/trust/trust.hpp"

namespace tabq::agents {
namespace {

namespace fs = std::filesystem;

/// Writes launch.files. Each is replaced atomically, as another runner's agent may be reading it.
void write_files(const Profile& profile, const fs::path& folder) {
  for (const auto& [name, text] : profile.launch.files) {
    // These folders are private even if the state directory is not.
    for (const auto& level : {folder.parent_path(), folder}) mkdir(level.c_str(), S_IRWXU);
    const auto path = folder / name;
    const auto temporary = fmt::format("{}.{}", path.string(), getpid());
    std::error_code error;
    fs::create_directories(path.parent_path(), error);
    const bool written = (std::ofstream(temporary) << text << std::flush).good();
    checked(written ? rename(temporary.c_str(), path.c_str()) : -1, "write", path.string());
  }
}

/// Returns the profile's variables as NAME=VALUE, with {key}, {folder} and {$NAME} filled in.
Strings variables(const Profile& profile, const std::string& folder, const std::string& mark_key,
                  const Strings& command, const CommandLine& line) {
  const auto arguments = fmt::to_string(fmt::join(std::span(command).subspan(line.program_at + 1), " "));
  const auto matches = [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), arguments.c_str(), FNM_EXTMATCH) == 0;
  };
  Strings all = profile.launch.env;
  if (line.runs(profile) && std::ranges::any_of(profile.launch.extra_env_for, matches)) {
    std::ranges::copy(profile.launch.extra_env, std::back_inserter(all));
  }
  for (auto& variable : all) {
    boost::replace_all(variable, "{key}", mark_key);
    const auto from = variable.find("{$"), to = variable.find('}', from);
    if (to != variable.npos) {
      variable.replace(from, to + 1 - from, line.variable(command, variable.substr(from + 2, to - from - 2)));
    }
    boost::replace_all(variable, "{folder}", folder);
  }
  for (const auto& variable : profile.launch.default_env) {
    if (line.variable(command, variable.substr(0, variable.find('='))).empty()) {
      all.push_back(boost::replace_all_copy(variable, "{folder}", folder));
    }
  }
  for (const auto& [name, profile_json] : profile.launch.json_env) {
    const auto user_json = line.variable(command, name);
    const auto joined = merge_json_env(user_json.empty() ? "{}" : user_json, profile_json, folder);
    if (!joined)
      fail(Code::invalid, "the profile {} adds to {}, but yours is no JSON object", profile.name, name);
    all.push_back(name + "=" + *joined);
  }
  return all;
}

/// Returns the variables that an `env` in the command would remove or replace. These must be repeated as
/// arguments of that `env`. The others are left out, because any user can read a command line.
Strings overridden_by_env(Strings variables, const Strings& command, std::size_t env_end_at) {
  std::erase_if(variables, [&](const std::string& variable) {
    const auto name = variable.substr(0, variable.find('='));
    return std::ranges::none_of(std::span(command).first(env_end_at), [&](const std::string& word) {
      return word == "-i" || word == "-" || word == "--ignore-environment" || word.starts_with(name + "=");
    });
  });
  return variables;
}

/// Whether the agent's own arguments have one of `words`. An option may have the form OPTION=VALUE.
bool has_argument(const Strings& command, const CommandLine& line, const Strings& words) {
  return std::ranges::any_of(std::span(command).subspan(line.program_at + 1), [&](const std::string& word) {
    return std::ranges::count(words, word.substr(0, word.find('='))) > 0;
  });
}

void append_filled(Strings& to, const Strings& words, const std::string& name, const std::string& value) {
  for (const auto& word : words) to.push_back(boost::replace_all_copy(word, name, value));
}

}  // namespace

Profile choose_profile(const std::string& name, const Strings& command) {
  if (!name.empty()) return load_profile(name);
  const CommandLine line(command);
  for (const auto& entry : list_profiles()) {
    if (auto profile = load_profile(entry); line.runs(profile)) return profile;
  }
  return load_profile("generic");
}

OwnOptions own_options_for(const Profile& profile, const Strings& command) {
  return {.agent = profile.name,
          .defaults = profile.timings,
          .authority = profile.status.source,
          .screen = Screen::unknown,
          .clear_command = profile.clear_command,
          .compact_command = profile.compact_command,
          .shell = CommandLine(command).executes_input(command)};
}

Strings resume_arguments(const Profile& profile, const Strings& command, const std::string& conversation) {
  // The id came from the agent, and must not be taken for an option.
  if (conversation.empty() || conversation.starts_with('-') || printable(conversation) != conversation)
    return {};
  const CommandLine line(command);
  if (!line.runs(profile) || has_argument(command, line, profile.resume.unless)) return {};
  Strings args;
  append_filled(args, profile.resume.args, "{id}", conversation);
  return args;
}

Launch prepare_launch(const Profile& profile, const Strings& command, const LaunchOptions& options) {
  const auto state = state_dir().value();
  const auto folder = fs::path(state) / "launch" / fs::path(profile.name).filename();
  write_files(profile, folder);

  std::random_device random;
  const auto mark_key = fmt::format("{:08x}{:08x}", random(), random());
  const CommandLine line(command);
  Launch launch{.pty = {command, variables(profile, folder, mark_key, command, line)},
                .session_files = SessionFiles(profile.status.session),
                .mark_key = mark_key};
  auto& env = launch.pty.env;
  std::ranges::copy(options.env, std::back_inserter(env));
  if (!options.trusted.empty()) std::ranges::copy(profile.trust.env, std::back_inserter(env));
  env.insert(env.end(), {"TABQ_STATE_DIR=" + state, launch.hooks.variable()});
  std::ranges::move(launch.session_files.variables(), std::back_inserter(env));
  env.push_back("TABQ_PROGRAM=" + own_program());

  auto& words = launch.pty.argv;
  const auto insert = [&](std::size_t at, const Strings& more) {
    words.insert(words.begin() + static_cast<std::ptrdiff_t>(at), more.begin(), more.end());
  };
  // Arguments go only to the profile's own program, as a wrapper script might reject them.
  if (line.runs(profile)) {
    auto args = resume_arguments(profile, command, options.conversation);
    if (!args.empty()) launch.session_files.await_resume(Instant::clock::now());
    if (!has_argument(command, line, profile.launch.args_unless))
      append_filled(args, profile.launch.args, "{folder}", folder);
    if (!options.trusted.empty())
      append_filled(args, profile.trust.args, "{trusted}", toml_string(options.trusted));
    std::ranges::copy(options.args, std::back_inserter(args));
    insert(line.program_at + 1, args);
  }
  if (line.env_end_at) insert(*line.env_end_at, overridden_by_env(env, command, *line.env_end_at));
  return launch;
}

}  // namespace tabq::agents
