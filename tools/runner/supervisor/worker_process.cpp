#include "worker_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/os/proc.hpp"
#include "base/os/process.hpp"
#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "tabq/work.hpp"

namespace tabq::runner {
namespace {

/// A packet is the kind, the code, the id and then the text. Both ends are the same program.
constexpr std::size_t packet_header_bytes = 2 + sizeof(Id);
constexpr std::size_t packet_text_bytes = 4000;

/// The words after worker_verb. The agent's command comes last.
enum WorkerWord : std::uint8_t {
  tab_word,
  driver_word,
  directory_word,
  place_word,
  profile_word,
  command_word
};

void send_message(const Fd& socket, const WorkerMessage& message) {
  std::string packet(packet_header_bytes, '\0');
  packet[0] = static_cast<char>(message.kind);
  packet[1] = static_cast<char>(message.code);
  std::memcpy(&packet[2], &message.id, sizeof message.id);
  const std::string_view text = std::string_view(message.text).substr(0, packet_text_bytes);
  packet += text.substr(0, complete_utf8_size(text));
  TEMP_FAILURE_RETRY(send(socket.get(), packet.data(), packet.size(), MSG_NOSIGNAL));
}

/// Moves the socket off standard input, so that no program which the worker starts can inherit it.
Fd take_supervisors_socket() {
  int type = 0;
  socklen_t size = sizeof type;
  if (getsockopt(STDIN_FILENO, SOL_SOCKET, SO_TYPE, &type, &size) < 0 || type != SOCK_SEQPACKET) return {};
  Fd socket(checked(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "copy a socket"));
  dup2(Fd::open("/dev/null", O_RDONLY).get(), STDIN_FILENO);
  return socket;
}

bool has_verb(pid_t pid, std::string_view verb) {
  const auto words = proc_records(pid, "cmdline");
  return words.size() > 1 && words[1] == verb;
}

}  // namespace

void worker_main(std::span<const std::string> words) {
  using Kind = WorkerMessage::Kind;
  const Fd socket = take_supervisors_socket();
  if (!socket || words.size() <= command_word) fail(Code::invalid, "only `tabq work` can start a worker");
  // The kernel has named this process "exe", after the path that started it.
  prctl(PR_SET_NAME, "tabq");
  // If the supervisor has died already, its socket is closed, and the worker leaves for that reason.
  prctl(PR_SET_PDEATHSIG, SIGTERM);

  const WorkOptions options{.driver = words[driver_word],
                            .command = {words.begin() + command_word, words.end()},
                            .directory = words[directory_word],
                            .in_place = words[place_word] == "in-place",
                            .profile = words[profile_word]};
  WorkerLink link{.leave_fd = socket.get()};
  link.on_joined = [&] { send_message(socket, {Kind::joined}); };
  link.on_item = [&](Id id) { send_message(socket, {Kind::item, 0, id}); };
  link.on_question = [&](const Question& question) {
    const auto lines = brief_question(question) + '\n' + how_to_answer(question, words[tab_word]);
    send_message(socket, {Kind::question, 0, question.item, lines});
  };
  link.on_ended = [&](const Turn& turn) {
    send_message(socket, {Kind::ended, static_cast<std::uint8_t>(turn.outcome), turn.id});
  };
  const auto exit = attempt([&] { return run_worker(words[tab_word], options, link); });
  if (!exit.ok()) {
    send_message(socket,
                 {Kind::failed, static_cast<std::uint8_t>(exit.error().code), 0, exit.error().message});
  } else if (exit.value() != WorkerExit::signalled) {
    send_message(socket, {exit.value() == WorkerExit::left ? Kind::left : Kind::dismissed});
  }
}

std::optional<pid_t> supervisor_of(pid_t worker) {
  const auto process = process_stat(worker);
  if (!process || !has_verb(worker, worker_verb) || !has_verb(process->parent, "work")) return {};
  return process->parent;
}

WorkerProcess::WorkerProcess(const std::string& tab, const WorkOptions& options, std::string_view withheld) {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "make a socket for a worker");
  socket_ = Fd(ends[0]);
  const Fd childs_end(ends[1]);
  std::vector<std::string> argv{
      "tabq",         std::string(worker_verb), tab,
      options.driver, options.directory,        options.in_place ? "in-place" : "git",
      options.profile};
  argv.insert(argv.end(), options.command.begin(), options.command.end());
  // This path stays the running program even if an upgrade replaces its file during the night.
  pid_ = spawn({.path = "/proc/self/exe",
                .argv = std::move(argv),
                .env = environment_without({withheld}),
                .input = childs_end.get()});
}

std::optional<WorkerMessage> WorkerProcess::receive() {
  if (!socket_) return {};
  std::array<char, packet_header_bytes + packet_text_bytes> packet{};
  const ssize_t size = recv(socket_.get(), packet.data(), packet.size(), MSG_DONTWAIT);
  if (size == 0) socket_ = Fd();
  if (size < static_cast<ssize_t>(packet_header_bytes)) return {};
  WorkerMessage message{.kind = static_cast<WorkerMessage::Kind>(packet[0]),
                        .code = static_cast<std::uint8_t>(packet[1]),
                        .text = {packet.begin() + packet_header_bytes, packet.begin() + size}};
  std::memcpy(&message.id, &packet[2], sizeof message.id);
  return message;
}

void WorkerProcess::ask_to_leave() const { shutdown(socket_.get(), SHUT_WR); }

}  // namespace tabq::runner
