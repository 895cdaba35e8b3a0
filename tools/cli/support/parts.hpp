/// Finds and starts the optional parts that are installed with tabq: the popup, the web panel, the bridge and
/// the NATS part.
#pragma once

#include <unistd.h>

#include <filesystem>

#include "base/os/proc.hpp"
#include "base/os/process.hpp"
#include "base/text/fail.hpp"
#include "tools/cli_common/args.hpp"

namespace tabq::cli {

inline std::filesystem::path program_folder() { return std::filesystem::path(own_program()).parent_path(); }

/// Returns the first of `places` that exists, relative to the build folder or the install prefix.
inline std::optional<std::string> find_part(std::initializer_list<std::string_view> places) {
  for (const auto place : places) {
    const auto path = program_folder().parent_path() / place;
    if (access(path.c_str(), F_OK) == 0) return path.string();
  }
  return {};
}

/// Executes `command` in place of this process, with the options of `args` appended and TABQ_PROGRAM naming
/// this tabq. `needs` is what the error message tells the user to install.
[[noreturn]] inline void exec_part(std::vector<std::string> command, const Args& args,
                                   std::string_view needs) {
  for (const auto& [name, values] : args.options)
    command.push_back("--" + std::string(name) + (values.empty() ? "" : '=' + values.back()));
  setenv("TABQ_PROGRAM", own_program().c_str(), 1);
  // A part shows this machine's tabs, so the commands that it runs must act on those.
  setenv("TABQ_HUB", "off", 1);
  execvp(command[0].c_str(), exec_array(command).data());
  fail(Code::system, "this needs {}; cannot run {}: {}", needs, command[0], errno_text());
}

}  // namespace tabq::cli
