#include "git_process.hpp"

#include <fcntl.h>

#include <array>
#include <csignal>
#include <map>

#include "base/os/fd.hpp"
#include "base/os/process.hpp"
#include "base/text/fail.hpp"
#include "base/text/strings.hpp"

namespace tabq::git {
namespace {

constexpr std::size_t max_error_bytes = std::size_t{64} << 10;
constexpr std::size_t max_message_bytes = 2000;
/// For git to remove its lock files after SIGTERM.
constexpr int cleanup_ms = 500;

std::vector<std::string> git_environment(const std::vector<std::string>& extra) {
  auto dropped = repository_variables();
  dropped.insert(dropped.end(), {"GPG_TTY", "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS",
                                 "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"});
  auto entries = environment_without(dropped);
  entries.insert(entries.end(), {"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never",
                                 "GCM_INTERACTIVE=never", "GIT_EDITOR=:", "GIT_OPTIONAL_LOCKS=0"});
  entries.insert(entries.end(), extra.begin(), extra.end());
  std::map<std::string_view, std::string_view> by_name;
  for (const std::string_view entry : entries) by_name[entry.substr(0, entry.find('='))] = entry;
  std::vector<std::string> env;
  env.reserve(by_name.size());
  for (const auto& [name, entry] : by_name) env.emplace_back(entry);
  return env;
}

/// Such as "commit", for a message.
std::string_view subcommand(const std::vector<std::string>& arguments) {
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    if (arguments[at] == "-c" || arguments[at] == "-C") {
      ++at;
    } else if (!arguments[at].starts_with('-')) {
      return arguments[at];
    }
  }
  return {};
}

/// Ends git's process group unless git has been reaped, also if this process is killed: a git that went on
/// could move a branch after another process has looked where it is.
class RunningGit {
 public:
  explicit RunningGit(const Program& program) : pid_(spawn(program)), exit_(open_pidfd(pid_)) {
    // When one end of a pipe closes, the kernel signals the owner of the other. Either may close first.
    for (const int end : {lifeline_.read_end.get(), lifeline_.write_end.get()}) {
      fcntl(end, F_SETOWN, -pid_);
      fcntl(end, F_SETSIG, SIGTERM);
      fcntl(end, F_SETFL, O_ASYNC);
    }
  }
  RunningGit(const RunningGit&) = delete;
  RunningGit& operator=(const RunningGit&) = delete;
  ~RunningGit() {
    for (const int end : {lifeline_.read_end.get(), lifeline_.write_end.get()}) fcntl(end, F_SETFL, 0);
    if (pid_ < 0) return;
    killpg(pid_, SIGTERM);
    pollfd exit{exit_.get(), POLLIN};
    poll(&exit, 1, cleanup_ms);
    killpg(pid_, SIGKILL);
    wait_exit(pid_);
  }

  /// Readable once git has ended.
  [[nodiscard]] int exit_fd() const { return checked(exit_.get(), "watch", "git"); }
  std::optional<int> reap() { return wait_exit(std::exchange(pid_, -1)); }

 private:
  Pipe lifeline_;
  pid_t pid_;
  Fd exit_;
};

/// Reads what the pipe holds now.
void read_errors(const Fd& pipe, std::string& tail) {
  std::array<char, max_error_bytes> piece;
  const auto count = read(pipe.get(), piece.data(), piece.size());
  if (count > 0) tail.append(piece.data(), count);
  if (tail.size() > max_error_bytes) tail.erase(0, tail.size() - max_error_bytes);
}

}  // namespace

const std::vector<std::string_view>& repository_variables() {
  static const std::vector<std::string_view> names{"GIT_ALTERNATE_OBJECT_DIRECTORIES",
                                                   "GIT_COMMON_DIR",
                                                   "GIT_CONFIG",
                                                   "GIT_DIR",
                                                   "GIT_GRAFT_FILE",
                                                   "GIT_IMPLICIT_WORK_TREE",
                                                   "GIT_INDEX_FILE",
                                                   "GIT_INTERNAL_SUPER_PREFIX",
                                                   "GIT_NAMESPACE",
                                                   "GIT_OBJECT_DIRECTORY",
                                                   "GIT_PREFIX",
                                                   "GIT_QUARANTINE_PATH",
                                                   "GIT_SHALLOW_FILE",
                                                   "GIT_WORK_TREE"};
  return names;
}

void unset_repository_variables() {
  for (const auto variable : repository_variables()) ::unsetenv(std::string(variable).c_str());
}

Output run_git(const Call& call, const Wait& wait, Millis limit) {
  const Instant deadline = Instant::clock::now() + limit;
  // Files in memory never block, and a daemon that a hook leaves behind cannot hold them open against us.
  const Fd input = memory_file("git-input");
  const Fd out = memory_file("git-output");
  if (!write_all(input.get(), call.input)) fail_errno("write the input of", "git");
  lseek(input.get(), 0, SEEK_SET);
  Pipe errors;
  fcntl(errors.read_end.get(), F_SETFL, O_NONBLOCK);

  std::vector<std::string> argv{"git",       "-C", call.directory,          "-c",
                                "gc.auto=0", "-c", "maintenance.auto=false"};
  argv.insert(argv.end(), call.arguments.begin(), call.arguments.end());
  RunningGit git({.path = "git",
                  .argv = std::move(argv),
                  .env = git_environment(call.env),
                  .input = call.input_fd >= 0 ? call.input_fd : input.get(),
                  .output = call.output_fd >= 0 ? call.output_fd : out.get(),
                  .errors = errors.write_end.get()});

  Output output;
  for (bool ended = false; !ended;) {
    if (Instant::clock::now() >= deadline) {
      fail(Code::timeout, "`git {}` did not end within {}; a hook, a filter or signing may be stuck",
           subcommand(call.arguments), format_duration(limit));
    }
    Poller poller;
    poller.add(git.exit_fd());
    poller.add(errors.read_end.get());
    wait(poller, deadline);
    ended = poller.readable(git.exit_fd());
    read_errors(errors.read_end, output.errors);
  }
  const auto status = git.reap();
  if (!status) fail(Code::system, "the exit status of `git {}` was lost", subcommand(call.arguments));
  output.status = *status;
  lseek(out.get(), 0, SEEK_SET);
  auto bytes = read_all(out.get());
  if (!bytes) fail_errno("read the output of", "git");
  output.out = std::move(*bytes);
  return output;
}

std::string output_or_throw(const std::vector<std::string>& arguments, Output output) {
  if (output.status != 0) {
    std::string_view text = trim_end(output.errors.empty() ? output.out : output.errors);
    if (text.size() > max_message_bytes) text.remove_prefix(text.size() - max_message_bytes);
    std::string message(text);
    std::ranges::replace(message, '\n', ' ');
    fail(Code::system, "`git {}` failed: {}", subcommand(arguments),
         message.empty() ? fmt::format("exit status {}", output.status) : message);
  }
  if (output.out.ends_with('\n')) output.out.pop_back();
  return std::move(output.out);
}

std::vector<std::string> records(std::string_view output, char separator) {
  if (output.ends_with(separator)) output.remove_suffix(1);
  if (output.empty()) return {};
  const auto parts = split(output, separator);
  return {parts.begin(), parts.end()};
}

}  // namespace tabq::git
