#include "parts.hpp"

#include <unistd.h>

#include "base/os/proc.hpp"
#include "base/os/process.hpp"
#include "base/text/fail.hpp"
#include "tools/cli_common/output.hpp"

namespace tabq::cli {

std::filesystem::path own_folder() { return std::filesystem::path(own_program()).parent_path(); }

std::optional<std::string> find_part(std::initializer_list<std::string_view> places) {
  for (const auto place : places) {
    const auto path = own_folder().parent_path() / place;
    if (access(path.c_str(), F_OK) == 0) return path.string();
  }
  return {};
}

bool succeeds(const Words& command) {
  return wait_exit(try_spawn({.path = command[0], .argv = command, .isolation = Isolation::signal_mask})) ==
         0;
}

void exec_part(Words command, const Args& args, std::string_view needs) {
  for (const auto& [name, values] : args.options)
    command.push_back("--" + std::string(name) + (values.empty() ? "" : '=' + values.back()));
  const auto argv = exec_array(command);
  setenv("TABQ_PROGRAM", own_program().c_str(), 1);
  execvp(argv[0], argv.data());
  fail(Code::system, "this needs {}; cannot run {}: {}", needs, command[0], errno_text());
}

}  // namespace tabq::cli
