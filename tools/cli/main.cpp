#include <fcntl.h>
#include <unistd.h>

#include "base/text/fail.hpp"
#include "command.hpp"
#include "help.hpp"
#include "parser.hpp"
#include "tools/cli/shell/completions.hpp"
#include "tools/cli_common/output.hpp"

namespace tabq::cli {
namespace {

/// Were a standard descriptor closed, a segment could take its number and be printed into.
void fill_standard_descriptors() {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0) fail_errno("open /dev/null");
  }
}

Exit exit_for(Code code) {
  if (code == Code::invalid) return Exit::usage;
  return code == Code::conflict ? Exit::conflict : Exit::failed;
}

Exit dispatch(std::span<const std::string> words) {
  if (words.empty()) refuse("give a verb\n\n" + overview());
  const auto& verb = words[0];
  if (verb == "--version" || verb == "-V") {
    print("tabq " TABQ_VERSION "\n");
  } else if (verb == "help" || verb == "--help" || verb == "-h") {
    print(words.size() > 1 ? help(find_command(words[1])) : overview());
  } else if (verb == "__complete") {
    print(shell::complete(words.subspan(1)));
  } else {
    const auto& command = find_command(verb);
    if (const auto args = parse(command, words.subspan(1))) return command.run(*args);
    print(help(command));
  }
  return Exit::done;
}

Exit run(std::span<const std::string> words) {
  try {
    fill_standard_descriptors();
    const auto status = dispatch(words);
    flush();
    return status;
  } catch (const Failure& failure) {
    note(failure.what());
    return exit_for(failure.code());
  } catch (const std::exception& error) {
    note(printable(error.what()));
    return Exit::failed;
  }
}

}  // namespace
}  // namespace tabq::cli

int main(int argc, char** argv) {
  return static_cast<int>(tabq::cli::run(std::vector<std::string>(argv + 1, argv + argc)));
}
