#include "hook_server.hpp"

#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <set>
#include <span>

#include "base/os/environment.hpp"
#include "base/os/proc.hpp"
#include "base/os/socket.hpp"
#include "base/text/fail.hpp"
#include "tools/agents/terminal/profiles/profiles.hpp"

namespace tabq::agents {
namespace {

constexpr const char* variable_name = "TABQ_HOOKS";
constexpr char own_agent = 'y', nested_agent = 'n';
constexpr std::size_t max_senders = 32;
constexpr std::size_t max_event_bytes = std::size_t{4} << 20;
constexpr int max_generations = 256;
constexpr unsigned long forked_without_exec = 0x40;  // The kernel's PF_FORKNOEXEC.
/// The agent waits for its hook, so a suspended runner must not block the hook for long.
constexpr timeval hook_timeout{.tv_sec = 3};

std::string base_name(const std::string& path) { return std::filesystem::path(path).filename(); }

bool is_interpreter(const std::string& program) {
  static const std::set<std::string> names{"bash", "bun",    "dash", "deno", "node",
                                           "perl", "python", "ruby", "sh",   "zsh"};
  return names.contains(program.substr(0, program.find_first_of("0123456789")));
}

/// Returns the base name of the program or script, or "" for an interpreter that runs no file.
std::string program_of(pid_t pid) {
  const auto words = proc_records(pid, "cmdline");
  if (words.empty()) return {};
  if (!is_interpreter(base_name(words[0]))) return base_name(words[0]);
  for (const std::string& word : std::span(words).subspan(1)) {
    if (!word.starts_with('-')) return base_name(word);
    if (!word.starts_with("--") && word.ends_with('c')) break;
  }
  return {};
}

/// Counts the processes, from `ancestor` down to `pid`, that run the same program as one above them. All
/// agents with a built-in profile count as one program. Returns nullopt if `pid` does not descend from
/// `ancestor`.
///
/// This tells a nested agent's hook from the agent's own, although both have the same environment. Wrappers
/// and relaunches can make the count nonzero for the agent itself, so only a higher count means nesting.
std::optional<int> nesting_depth(pid_t pid, pid_t ancestor) {
  std::set<std::string> seen;
  int repeats = 0;
  for (int generation = 0; pid != ancestor; ++generation) {
    const auto stat = process_stat(pid);
    if (!stat || generation == max_generations) return {};

    auto program = (stat->flags & forked_without_exec) != 0 ? "" : program_of(pid);
    if (std::ranges::count(builtin_profiles(), program, &BuiltinProfile::name) > 0) program = "/agent";
    if (!program.empty() && !seen.insert(program).second) ++repeats;
    pid = stat->parent;
  }
  return repeats;
}

void watch(const Fd& poller, int fd) {
  epoll_event wanted{.events = EPOLLIN, .data = {.fd = fd}};
  epoll_ctl(poller.get(), EPOLL_CTL_ADD, fd, &wanted);
}

/// Sends `bytes` to the runner, and returns its answer, or 0 on any failure.
/// The socket has an abstract name, which has no file permissions, so each end checks the other's user.
char ask_runner(std::string_view bytes) {
  const std::string name = environment(variable_name);
  if (name.empty()) return 0;
  sockaddr_un address{.sun_family = AF_UNIX};
  const auto length = name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const Fd runner = unix_socket(SOCK_STREAM);
  for (const int way : {SO_SNDTIMEO, SO_RCVTIMEO}) {
    setsockopt(runner.get(), SOL_SOCKET, way, &hook_timeout, sizeof hook_timeout);
  }
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  if (connect(runner.get(), reinterpret_cast<sockaddr*>(&address), size) < 0 || !same_user_peer(runner))
    return 0;
  if (!send_text(runner, bytes)) return 0;
  shutdown(runner.get(), SHUT_WR);
  char answer = 0;
  return read(runner.get(), &answer, 1) == 1 ? answer : '\0';
}

}  // namespace

HookServer::HookServer()
    : listener_(checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "make a socket")),
      poller_(checked(epoll_create1(EPOLL_CLOEXEC), "make an epoll")) {
  const sockaddr any_name{.sa_family = AF_UNIX};
  checked(bind(listener_.get(), &any_name, sizeof any_name.sa_family), "name the socket for hooks");
  checked(::listen(listener_.get(), max_senders), "listen for hooks");
  watch(poller_, listener_.get());
}

std::string HookServer::variable() const {
  sockaddr_un address{};
  socklen_t size = sizeof address;
  checked(getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size), "find a socket's name");
  return std::string(variable_name) + "=" + (address.sun_path + 1);
}

std::vector<HookEvent> HookServer::take() {
  std::vector<HookEvent> events;
  std::array<epoll_event, max_senders> ready{};
  const int count = epoll_wait(poller_.get(), ready.data(), ready.size(), 0);
  for (int i = 0; i < count; ++i) {
    const int fd = ready.at(i).data.fd;
    if (fd == listener_.get()) accept_sender();
    const auto sender = senders_.find(fd);
    if (sender == senders_.end()) continue;
    std::array<char, 16384> buffer;
    const auto got = read(fd, buffer.data(), buffer.size());
    if (got < 0 && errno == EAGAIN) continue;
    if (got > 0 && sender->second.bytes.append(buffer.data(), got).size() <= max_event_bytes) continue;
    if (got == 0) {
      if (auto event = answer(sender->second)) events.push_back(std::move(*event));
    }
    // A child that is between fork and exec would keep a closed socket in the poller.
    epoll_ctl(poller_.get(), EPOLL_CTL_DEL, fd, nullptr);
    senders_.erase(sender);
  }
  return events;
}

void HookServer::accept_sender() {
  Fd socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  const auto pid = same_user_peer(socket);
  if (!pid || senders_.size() >= max_senders) return;
  const int fd = socket.get();
  watch(poller_, fd);
  senders_[fd] = {std::move(socket), *pid};
}

std::optional<HookEvent> HookServer::answer(const Sender& sender) {
  const auto depth = nesting_depth(sender.pid, getpid());
  if (depth) own_depth_ = std::min(own_depth_.value_or(*depth), *depth);
  send(sender.socket.get(), depth > own_depth_ ? &nested_agent : &own_agent, 1, MSG_NOSIGNAL);
  const auto gap = sender.bytes.find('\n');
  if (!depth || depth != own_depth_ || gap == std::string::npos) return {};
  return HookEvent{sender.bytes.substr(0, gap), sender.bytes.substr(gap + 1)};
}

bool send_hook_event(const HookEvent& event) {
  return ask_runner((event.word + '\n' + event.text).substr(0, max_event_bytes)) != 0;
}

bool in_nested_agent() { return ask_runner({}) == nested_agent; }

}  // namespace tabq::agents
