#include "start_agent.hpp"

#include <pwd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <future>

#include "args.hpp"
#include "base/os/environment.hpp"
#include "base/os/fd.hpp"
#include "base/os/proc.hpp"
#include "base/os/process.hpp"
#include "output.hpp"

namespace tabq::cli {
namespace {

constexpr std::chrono::seconds start_timeout{60};

/// Whether to pass a variable to the login shell. The rest, API keys included, are withheld: the broker got
/// them from whichever terminal happened to start it.
bool is_login_variable(std::string_view variable) {
  constexpr std::array starts{"HOME=",    "USER=", "LOGNAME=", "SHELL=",           "PATH=",
                              "LANG=",    "LC_",   "TZ=",      "TMPDIR=",          "XDG_",
                              "DISPLAY=", "DBUS_", "TABQ_",    "WAYLAND_DISPLAY=", "SSH_AUTH_SOCK="};
  return std::ranges::any_of(starts, [&](const char* start) { return variable.starts_with(start); });
}

/// Returns a login shell that runs `tabq run --detach`. Names go through the environment, so they are never
/// parsed as shell code, and the script works in sh, fish and zsh alike.
Program through_login_shell(const std::string& tab) {
  const passwd* user = getpwuid(geteuid());
  std::string shell = environment("SHELL");
  if (shell.empty()) shell = user != nullptr ? user->pw_shell : "/bin/sh";
  auto env = environment_without({"TABQ_HOOKS", "TABQ_START_PROGRAM", "TABQ_START_STATE", "TABQ_START_TAB"});
  std::erase_if(env, std::not_fn(is_login_variable));
  if (environment("HOME").empty() && user != nullptr) env.push_back(std::string("HOME=") + user->pw_dir);
  env.push_back("TABQ_START_PROGRAM=" + own_program());
  env.push_back("TABQ_START_STATE=TABQ_STATE_DIR=" + state_dir().value());
  env.push_back("TABQ_START_TAB=--tab=" + tab);
  const char* script =
      R"(exec /usr/bin/env "$TABQ_START_STATE" "$TABQ_START_PROGRAM" run --detach "$TABQ_START_TAB")";
  return {shell, {shell, "-l", "-c", script}, std::move(env)};
}

std::string last_line(const Fd& file) {
  std::string text(1000, '\0');
  const off_t start = std::max<off_t>(lseek(file.get(), 0, SEEK_END) - std::ssize(text), 0);
  text.resize(std::max<ssize_t>(pread(file.get(), text.data(), text.size(), start), 0));
  text.erase(text.find_last_not_of('\n') + 1).erase(0, text.rfind('\n') + 1);
  return printable(text.starts_with("tabq: ") ? text.substr(6) : text);
}

}  // namespace

bool start_agent(const std::string& tab, Environment environment, Restart restart) {
  auto program = environment == Environment::login
                     ? through_login_shell(tab)
                     : Program{own_program(), {"tabq", "run", "--detach", "--tab=" + tab}};
  if (restart == Restart::resume) program.argv.emplace_back("--resume");
  // A file, not a pipe: a daemon that a login script starts would keep a pipe open.
  const Fd errors = memory_file("errors");
  program.errors = errors.get();
  const pid_t pid = spawn(program);
  auto ended = std::async(std::launch::async, wait_exit, pid);
  if (ended.wait_for(start_timeout) == std::future_status::timeout) {
    killpg(pid, SIGKILL);
    throw Failure(Code::timeout, "it had not started after a minute; see whether a login script waits");
  }
  const int status = ended.get().value_or(0);
  const auto text = last_line(errors);
  if (status == 0 && restart == Restart::resume && !text.empty()) note(text);
  if (status == 0 || status == static_cast<int>(Exit::conflict)) return status == 0;
  throw Failure(Code::system, text.empty() ? "its start ended with status " + std::to_string(status) : text);
}

}  // namespace tabq::cli
