// The tabq program: picks the verb (the subcommand), runs it, and maps errors to messages and exit statuses.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/os/environment.hpp"
#include "base/text/fail.hpp"
#include "tools/cli/command_line/completions.hpp"
#include "tools/cli/command_line/help.hpp"
#include "tools/cli/hub/hub_session.hpp"
#include "tools/cli/hub/hub_work.hpp"
#include "tools/cli/support/job_process.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/runner/supervisor/worker_process.hpp"
#include "tools/top/views.hpp"

namespace tabq::cli {
namespace {

/// Opens /dev/null for any closed standard descriptor. Otherwise a tab's shared memory could get that number,
/// and output would be written into the shared memory.
void fill_standard_descriptors() {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0) fail_errno("open /dev/null");
  }
}

Exit exit_for(Code code) {
  if (code == Code::invalid) return Exit::usage;
  return code == Code::conflict ? Exit::conflict : Exit::failed;
}

bool asks_for_help(std::string_view word) { return word == "help" || word == "--help" || word == "-h"; }

Exit run_verb(const VerbSpec& verb, const Args& args) {
  if (verb.hub == OnHub::own_workers) return run_on_own_workers(verb, args);
  const auto hub = verb.hub == OnHub::acts || verb.hub == OnHub::shows ? chosen_hub(args) : std::nullopt;
  return hub ? run_on_hub(verb, args, *hub) : verb.run(args);
}

Exit dispatch(std::span<const std::string> words) {
  if (words.empty()) refuse("give a verb\n\n" + short_overview() + "\nSee tabq --help for the other verbs.");
  const auto& verb = words[0];
  if (verb == "--version" || verb == "-V") {
    print("tabq " TABQ_VERSION "\n");
  } else if (asks_for_help(verb)) {
    print(words.size() > 1 && !asks_for_help(words[1]) ? help(find_verb(words[1])) : overview());
  } else if (verb == "__complete") {
    print(complete(words.subspan(1)));
  } else if (verb == worker_verb) {
    runner::worker_main(words.subspan(1));
  } else if (verb == job_monitor_verb) {
    job_monitor_main(words.subspan(1));
  } else if (!top::serve_if_task(verb)) {
    const auto& spec = find_verb(verb);
    if (const auto args = parse(spec, words.subspan(1))) return run_verb(spec, *args);
    print(help(spec));
  }
  return Exit::done;
}

Exit run(std::span<const std::string> words) {
  // For a program that runs tabq and needs more than the exit status. What tabq starts must not inherit it.
  const bool json_errors = !environment("TABQ_JSON_ERRORS").empty();
  unsetenv("TABQ_JSON_ERRORS");
  try {
    fill_standard_descriptors();
    const auto status = dispatch(words);
    flush();
    return status;
  } catch (const Failure& failure) {
    if (json_errors) {
      std::fputs(to_json(failure).c_str(), stderr);
    } else {
      note(failure.what());
    }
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
