#include "link.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "base/fail.hpp"
#include "base/wire.hpp"

namespace tabq::client {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;

constexpr Millis connect_timeout = 20s;
constexpr Millis answer_timeout = 60s;  // Opening a tab may rebuild a gigabyte.
constexpr std::size_t reply_bytes = 4 << 20;
constexpr int tries_per_request = 8;

Fd make_socket(int type) {
  Fd socket(::socket(AF_UNIX, type | SOCK_CLOEXEC, 0));
  if (!socket)
    fail_errno("make", "a Unix socket, which a sandbox may deny, to reach the broker", Code::refused);
  return socket;
}

std::string request(std::string_view op, json fields = json::object()) {
  fields["protocol"] = protocol_version;
  fields["op"] = op;
  return fields.dump() + "\n";
}

}  // namespace

struct Link::Reply {
  json fields;
  Fd connection;
};

Link::Link(const Instance& instance)
    : state_(instance.state_dir),
      broker_program_(instance.broker_program),
      bell_(make_socket(SOCK_DGRAM | SOCK_NONBLOCK)),
      bell_address_(state_.address(StateDir::bell_socket)) {}

int Link::broker_pid() const { return state_.broker_holder().value_or(StateDir::Holder{}).pid; }

Fd Link::connect(bool start) const {
  const sockaddr_un address = state_.address(StateDir::request_socket);
  const auto began = std::chrono::steady_clock::now();
  for (Millis pause = 1ms;; pause = std::min(2 * pause, 50ms)) {
    Fd socket = make_socket(SOCK_STREAM);
    if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
      return socket;
    if (errno != ENOENT && errno != ECONNREFUSED && errno != EINTR) {
      fail_errno("connect to the broker's socket, which a sandbox may deny, in", state_.path(),
                 Code::refused);
    }
    const auto waited = std::chrono::steady_clock::now() - began;
    const auto holder = state_.broker_holder();
    // A broker that has just taken the lock has not yet written over the last one's name.
    if (holder && !holder->boot.empty() && holder->boot != boot_id() && waited > 1s) {
      fail(Code::refused,
           "the broker of {} runs on another host, {}, and this is {}; give each host its own "
           "TABQ_STATE_DIR",
           state_.path(), holder->host, host_name());
    }
    if (!holder && !start) fail(Code::no_broker, "no broker runs for {}", state_.path());
    if (state_.fd().stat().st_nlink == 0)
      fail(Code::no_broker, "the state directory {} was deleted", state_.path());
    if (waited > connect_timeout) {
      fail(Code::timeout, "the broker of {} (pid {}) takes no connection", state_.path(), broker_pid());
    }
    if (!holder) spawn_broker(broker_program_, state_.path());
    if (holder || pause > 1ms) std::this_thread::sleep_for(pause);
  }
}

Link::Reply Link::ask(const std::string& request, bool start, Millis patience) const {
  // Every request is safe to repeat, so a broker that dies on one is simply replaced.
  for (int tries = 0; tries < tries_per_request; ++tries) {
    Fd connection = connect(start);
    if (!send_text(connection, request)) continue;
    auto line =
        attempt([&] { return receive_line(connection, reply_bytes, std::min(patience, answer_timeout)); });
    if (!line.ok()) {
      fail(line.error().code, "asking the broker (pid {}): {}; is it stopped?", broker_pid(),
           line.error().message);
    }
    const auto& text = line.value();
    if (!text) continue;
    json fields = json::parse(*text);
    if (fields.contains("error")) fail(fields.at("code"), "{}", fields.at("error").get<std::string>());
    return {std::move(fields), std::move(connection)};
  }
  fail(Code::no_broker, "the broker keeps ending before it answers; see {}", state_.broker_log());
}

Link::Located Link::open(std::string_view name, bool create, Millis patience) const {
  const json fields = ask(request("open", {{"name", name}, {"create", create}}), true, patience).fields;
  return {fields.at("segment"), fields.at("beacon")};
}

void Link::drop(std::string_view name, bool force) const {
  (void)ask(request("drop", {{"name", name}, {"force", force}}), true);
}

std::vector<std::string> Link::list() const { return ask(request("list"), true).fields.at("tabs"); }

BrokerInfo Link::status(bool start) const {
  const json fields = ask(request("status"), start).fields;
  return {fields.at("pid"), fields.at("version"), fields.at("state_dir"), fields.at("runtime_dir"),
          fields.at("tabs")};
}

void Link::stop() const { receive_line(ask(request("stop"), false).connection, reply_bytes, answer_timeout); }

bool Link::ring(std::uint64_t segment) const noexcept {
  const int saved = errno;
  const bool heard = ::sendto(bell_.get(), &segment, sizeof segment, MSG_NOSIGNAL,
                              reinterpret_cast<const sockaddr*>(&bell_address_), sizeof bell_address_) >= 0 ||
                     errno == EAGAIN;
  errno = saved;
  return heard;
}

}  // namespace tabq::client
