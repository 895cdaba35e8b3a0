#include "nats_client.hpp"

#include <sys/eventfd.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <csignal>
#include <future>
#include <map>
#include <thread>

#include "base/text/fail.hpp"
#include "tools/hub/log/connection.hpp"
#include "tools/hub/log/record_log.hpp"

namespace tabq::hub {
namespace {

/// Half of `patience`, so that a second server gets a chance.
constexpr Millis reply_timeout = patience / 2;

std::int64_t millis_until(Instant deadline) {
  return std::max<std::int64_t>(std::chrono::ceil<Millis>(deadline - Instant::clock::now()).count(), 1);
}

/// The client's words for this thread's last error, less the place in its source.
std::string last_nats_error(natsStatus status) {
  const char* text = nats_GetLastError(nullptr);
  std::string words = text != nullptr ? text : "";
  if (const auto place_end = words.find("): "); words.starts_with('(') && place_end != words.npos)
    words.erase(0, place_end + 3);
  return words.empty() ? natsStatus_GetText(status) : words;
}

struct Dialed {
  natsStatus status = NATS_TIMEOUT;
  std::string error = "it does not answer";
  NatsConnection connection;
};

natsStatus set_security(natsOptions* options, const Address& address) {
  natsStatus status = NATS_OK;
  const auto set = [&](bool wanted, auto setter, const auto&... texts) {
    if (wanted && status == NATS_OK) status = setter(options, texts...);
  };
  set(address.tls, natsOptions_SetSecure, true);
  set(!address.ca.empty(), natsOptions_LoadCATrustedCertificates, address.ca.c_str());
  set(!address.cert.empty(), natsOptions_LoadCertificatesChain, address.cert.c_str(), address.key.c_str());
  set(!address.creds.empty(), natsOptions_SetUserCredentialsFromFiles, address.creds.c_str(), nullptr);
  set(!address.user.empty(), natsOptions_SetUserInfo, address.user.c_str(), address.password.c_str());
  set(!address.token.empty(), natsOptions_SetToken, address.token.c_str());
  return status;
}

Dialed dial_now(const Address& address, const std::string& server, Instant deadline) {
  natsOptions* made = nullptr;
  natsStatus status = natsOptions_Create(&made);
  const std::unique_ptr<natsOptions, NatsDeleter<natsOptions_Destroy>> options(made);
  natsConnection* connection = nullptr;
  if (status == NATS_OK) {
    natsOptions_SetName(made, "tabq");
    natsOptions_SetAllowReconnect(made, false);
    natsOptions_SetNoEcho(made, true);
    natsOptions_SetSendAsap(made, true);
    natsOptions_SetTimeout(made, millis_until(deadline));
    natsOptions_SetWriteDeadline(made, reply_timeout.count());
    // Without a handler, the client prints errors itself.
    natsOptions_SetErrorHandler(made, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr);
    status = natsOptions_SetURL(made, server.c_str());
  }
  if (status == NATS_OK) status = set_security(made, address);
  if (status == NATS_OK) status = natsConnection_Connect(&connection, made);
  return {status, status == NATS_OK ? "" : last_nats_error(status), NatsConnection(connection)};
}

/// Connects on a thread of its own, since looking up a name obeys no time limit. That thread blocks every
/// signal, and so do the client's threads, which it starts.
Dialed dial(const Address& address, const std::string& server, Instant deadline) {
  std::packaged_task<Dialed()> task([=] {
    Dialed dialed = dial_now(address, server, deadline);
    nats_ReleaseThreadMemory();
    return dialed;
  });
  auto dialed = task.get_future();
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  std::thread(std::move(task)).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return dialed.wait_until(deadline) == std::future_status::ready ? dialed.get() : Dialed();
}

/// Throws if the server has answered, and turned the connection down.
void fail_if_turned_down(const Address& address, const Dialed& dialed) {
  if (dialed.status == NATS_CONNECTION_AUTH_FAILED || boost::icontains(dialed.error, "authoriz") ||
      boost::icontains(dialed.error, "authentication")) {
    fail(Code::refused, "the hub {} {} ({})", address.shown(),
         address.has_credentials()
             ? "refuses the credentials"
             : "wants credentials; set TABQ_HUB_CREDS, or TABQ_HUB_USER and TABQ_HUB_PASSWORD",
         dialed.error);
  }
  if (dialed.status == NATS_SECURE_CONNECTION_WANTED)
    fail(Code::refused, "the hub {} offers no TLS", address.shown());
  if (dialed.status == NATS_SSL_ERROR || dialed.status == NATS_SECURE_CONNECTION_REQUIRED) {
    fail(Code::refused, "TLS with the hub {} failed: {}; TABQ_HUB_CA names the authority of its certificate",
         address.shown(), dialed.error);
  }
}

/// A server that asks for no credentials takes any that it is given, so only this shows that it is open.
void refuse_if_open(const Address& address, const std::string& server, Instant deadline) {
  const Dialed stranger = dial({.tls = true, .ca = address.ca}, server, deadline);
  if (stranger.status == NATS_TIMEOUT)
    fail(Code::timeout, "cannot reach the hub {}: {}", address.shown(), stranger.error);
  if (!stranger.connection) return;
  fail(Code::refused, "the hub {} lets in clients with no credentials, and {}", address.shown(),
       trust_advice);
}

}  // namespace

NatsClient::NatsClient(Address address) : address_(std::move(address)), servers_(address_.servers) {
  const Instant deadline = Instant::clock::now() + patience;
  if (!connect(deadline)) fail(Code::timeout, "cannot reach the hub {}: {}", address_.shown(), problem_);
  if (address_.needs_protection()) refuse_if_open(address_, servers_[next_server_ - 1], deadline);
}

/// Tries each server once.
bool NatsClient::connect(Instant deadline) {
  for (std::size_t left = servers_.size(); left > 0 && !connection_; --left) {
    next_server_ %= servers_.size();
    const std::size_t index = next_server_++;
    const Instant now = Instant::clock::now();
    Dialed dialed = dial(address_, servers_[index], now + (deadline - now) / std::min<long>(left, 3));
    // A server that another has named may have an address that its certificate does not.
    if (!dialed.connection && index < address_.servers.size()) fail_if_turned_down(address_, dialed);
    problem_ = dialed.status == NATS_NO_SERVER ? "no server listens there, or its name is unknown"
               : dialed.status == NATS_TIMEOUT ? Dialed().error
                                               : dialed.error;
    if (dialed.connection) adopt(std::move(dialed.connection));
  }
  return connection_ != nullptr;
}

void NatsClient::adopt(NatsConnection connection) {
  connection_ = std::move(connection);
  max_payload_ = natsConnection_GetMaxPayload(connection_.get());
  inbox_ = "_INBOX." + random_id() + '.';
  natsSubscription* replies = nullptr;
  natsConnection_SubscribeSync(&replies, connection_.get(), (inbox_ + '*').c_str());
  replies_.reset(replies);
  for (const std::string& subject : subjects_) add_subscription(subject);

  char** named = nullptr;
  int count = 0;
  natsConnection_GetDiscoveredServers(connection_.get(), &named, &count);
  for (char* url : std::span(named, count)) {
    Address other = address_;
    other.servers.clear();
    const auto is_safe = attempt([&] {
      add_urls(other, url);
      check_address(other);
    });
    if (is_safe.ok() && std::ranges::count(servers_, other.servers[0]) == 0)
      servers_.push_back(other.servers[0]);
    std::free(url);
  }
  std::free(static_cast<void*>(named));
}

void NatsClient::disconnect() {
  subscriptions_.clear();
  replies_.reset();
  connection_.reset();
}

std::vector<std::string> NatsClient::exchange(const std::string& subject,
                                              const std::vector<std::string>& requests, Instant deadline,
                                              std::optional<Silence>& silence) {
  std::vector<std::string> replies;
  silence = Silence::no_reply;
  if (!connection_ && !connect(deadline)) return replies;

  // Each request has a subject of its own for its reply, so that a late one is taken for no other's.
  const std::uint64_t first = std::exchange(requests_, requests_ + requests.size());
  natsStatus status = NATS_OK;
  for (std::size_t i = 0; i < requests.size() && status == NATS_OK; ++i) {
    status = natsConnection_PublishRequest(connection_.get(), subject.c_str(),
                                           (inbox_ + std::to_string(first + i)).c_str(), requests[i].data(),
                                           static_cast<int>(requests[i].size()));
  }
  std::map<std::uint64_t, std::string> early;
  while (status == NATS_OK && replies.size() < requests.size()) {
    natsMsg* received = nullptr;
    const Millis limit =
        replies.empty() ? std::min(reply_timeout, Millis(millis_until(deadline))) : reply_timeout;
    status = natsSubscription_NextMsg(&received, replies_.get(), limit.count());
    const std::unique_ptr<natsMsg, NatsDeleter<natsMsg_Destroy>> message(received);
    if (status != NATS_OK) break;
    const std::uint64_t number = std::strtoull(natsMsg_GetSubject(received) + inbox_.size(), nullptr, 10);
    if (number < first) continue;
    if (natsMsg_IsNoResponders(received)) status = NATS_NO_RESPONDERS;
    if (status != NATS_OK) break;
    early.try_emplace(number - first, natsMsg_GetData(received), natsMsg_GetDataLength(received));
    while (auto next = early.extract(replies.size())) replies.push_back(std::move(next.mapped()));
  }
  if (status == NATS_OK) {
    silence.reset();
    return replies;
  }

  const char* said = nullptr;
  natsConnection_GetLastError(connection_.get(), &said);
  if (said != nullptr && boost::icontains(said, "permissions violation"))
    fail(Code::refused, "the hub {} does not let these credentials be used for tabq: {}", address_.shown(),
         said);
  if (status == NATS_NO_RESPONDERS) silence = Silence::no_responder;
  problem_ = status == NATS_NO_RESPONDERS ? "" : Dialed().error;
  // A server with nobody to respond may be cut off from the rest of its cluster.
  if (status != NATS_NO_RESPONDERS || servers_.size() > 1) disconnect();
  return replies;
}

void NatsClient::publish(const std::string& subject) {
  if (connection_) natsConnection_Publish(connection_.get(), subject.c_str(), nullptr, 0);
}

void NatsClient::subscribe(const std::string& subject) {
  subjects_.push_back(subject);
  if (connection_) add_subscription(subject);
}

void NatsClient::add_subscription(const std::string& subject) {
  const auto on_message = [](natsConnection*, natsSubscription*, natsMsg* message, void*) {
    natsMsg_Destroy(message);
    eventfd_write(news_fd(), 1);
  };
  natsSubscription* made = nullptr;
  natsConnection_Subscribe(&made, connection_.get(), subject.c_str(), on_message, nullptr);
  subscriptions_.emplace_back(made);
}

/// It is never closed, as a thread of the client may still write to it after its subscription has gone.
int NatsClient::news_fd() {
  static const int fd = checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "make an eventfd");
  return fd;
}

}  // namespace tabq::hub
