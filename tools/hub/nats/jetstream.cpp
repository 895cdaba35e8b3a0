// hub::Connection on NATS JetStream. The stream NAME is the JetStream stream TABQ_NAME, with the one subject
// tabq.NAME.log.
//
// Messages are read by number from the stream's leader, and not through a consumer. So nothing is delivered,
// acknowledged or redelivered, and the server keeps no state for a reader.
#include <absl/strings/escaping.h>
#include <absl/time/time.h>

#include <map>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/text/fail.hpp"
#include "nats_client.hpp"
#include "tools/hub/log/connection.hpp"

namespace tabq::hub {
namespace {

using nlohmann::json;

/// The values of `err_code` that JetStream's API documents.
enum ApiError : std::uint16_t {
  no_message = 10037,
  not_enabled_for_account = 10039,
  name_in_use = 10058,
  no_stream = 10059,
  not_clustered = 10074,
  not_enabled = 10076,
};

constexpr int cluster_replicas = 3;
/// How many messages are asked for at once.
constexpr Sequence read_window = 128;
constexpr Millis retry_pause{100};

int error_code(const json& reply) {
  return reply.contains("error") ? reply["error"].value("err_code", -1) : 0;
}

/// Whether the reply is one of a cluster that has no leader just now. An account that is out of room gets the
/// same status, but another code.
bool is_passing(const json& reply) {
  constexpr int temporarily_unavailable = 10008;
  constexpr int stream_offline = 10118;
  // A replica may describe its stream meanwhile, as far as it has it.
  if (reply.contains("state") && reply.contains("cluster") && reply["cluster"].contains("replicas"))
    return reply["cluster"].value("leader", "").empty() && reply["state"].value("last_seq", Sequence{0}) != 0;
  return error_code(reply) == temporarily_unavailable || error_code(reply) == stream_offline;
}

class JetStream final : public Connection {
 public:
  explicit JetStream(const Address& address) : client_(address) {}

  std::vector<std::string> descriptions() override {
    std::multimap<absl::Time, std::string> by_age;
    for (std::size_t offset = 0, total = 1; offset < total;) {
      const json page = request("$JS.API.STREAM.LIST", {{"subject", "tabq.*.log"}, {"offset", offset}});
      for (const json& stream : page["streams"])
        by_age.emplace(time_of(stream.at("created")), stream.at("config").value("description", ""));
      if (page["streams"].empty()) break;
      offset += page["streams"].size();
      total = page.at("total");
    }
    std::vector<std::string> all;
    all.reserve(by_age.size());
    for (auto& [created, description] : by_age) all.push_back(std::move(description));
    return all;
  }

  void create(const std::string& stream, const std::string& description) override {
    json config{{"name", "TABQ_" + stream},
                {"description", description},
                {"subjects", json::array({subject(stream, "log")})},
                {"storage", "file"},
                {"retention", "limits"},
                // A full account must refuse the new message, and not drop an old one.
                {"discard", "new"},
                {"deny_delete", true},
                {"num_replicas", cluster_replicas}};
    if (error_code(request(api("CREATE", stream), config, {name_in_use, not_clustered})) != not_clustered)
      return;
    config["num_replicas"] = 1;
    request(api("CREATE", stream), config, {name_in_use});
  }

  [[nodiscard]] std::size_t message_bytes() const override { return client_.max_payload(); }

  Sequence append(const std::string& stream, std::string_view bytes) override {
    return checked_reply(replies(subject(stream, "log"), {std::string(bytes)}).front()).at("seq");
  }

  /// Asking for the last message of the subject would be simpler, but that can crash a server of 2.9.
  std::optional<Extent> extent(const std::string& stream) override {
    const json info = request(api("INFO", stream), {{"deleted_details", true}}, {no_stream});
    if (error_code(info) != 0) return {};
    const json& state = info.at("state");
    return Extent{state.at("first_seq"), state.at("last_seq"), state.value("deleted", std::set<Sequence>()),
                  fmt::format("{} {}", state.at("last_seq").get<Sequence>(), state.value("last_ts", ""))};
  }

  bool read(const std::string& stream, const Extent& extent, Sequence first,
            const std::function<void(Message)>& visit) override {
    for (;;) {
      std::vector<std::string> requests;
      for (Sequence at = first; at <= extent.last && requests.size() < read_window; ++at) {
        if (!extent.gaps.contains(at)) requests.push_back(json{{"seq", at}}.dump());
      }
      if (requests.empty()) return true;
      for (json& reply : replies(api("MSG.GET", stream), requests)) {
        auto message = message_of(checked_reply(std::move(reply), {no_message, no_stream}));
        if (!message) return false;
        first = message->sequence + 1;
        visit(*std::move(message));
      }
    }
  }

  void trim(const std::string& stream, Sequence kept) override {
    // With 0 or 1, a purge would delete every message.
    if (kept > 1) request(api("PURGE", stream), {{"seq", kept}});
  }

  void watch(const std::string& stream) override { client_.subscribe(subject(stream, "news")); }
  void announce(const std::string& stream) override { client_.publish(subject(stream, "news")); }
  [[nodiscard]] int news_fd() const override { return NatsClient::news_fd(); }

 private:
  static std::string subject(const std::string& stream, std::string_view kind) {
    return fmt::format("tabq.{}.{}", stream, kind);
  }

  static std::string api(std::string_view call, const std::string& stream) {
    return fmt::format("$JS.API.STREAM.{}.TABQ_{}", call, stream);
  }

  static absl::Time time_of(const std::string& text) {
    absl::Time time;
    absl::ParseTime(absl::RFC3339_full, text, &time, nullptr);
    return time;
  }

  static std::optional<Message> message_of(const json& reply) {
    if (error_code(reply) != 0) return {};
    const json& stored = reply.at("message");
    Message message{stored.at("seq"), Time(Millis(absl::ToUnixMillis(time_of(stored.at("time")))))};
    absl::Base64Unescape(stored.value("data", ""), &message.bytes);
    return message;
  }

  /// Returns the replies to the first requests, and at least one. Tries again until `patience` has run out.
  std::vector<json> replies(const std::string& to, const std::vector<std::string>& requests) {
    const Instant deadline = Instant::clock::now() + patience;
    for (std::optional<NatsClient::Silence> silence;; std::this_thread::sleep_for(retry_pause)) {
      std::vector<json> parsed;
      for (const std::string& text : client_.exchange(to, requests, deadline, silence)) {
        json reply = json::parse(text, nullptr, false);
        if (!reply.is_object() || is_passing(reply)) break;
        parsed.push_back(std::move(reply));
      }
      if (!parsed.empty()) return parsed;
      const bool no_responder = silence == NatsClient::Silence::no_responder;
      if (no_responder && !has_jetstream_ && to.starts_with("$JS.API.") &&
          Instant::clock::now() + patience / 2 >= deadline)
        fail_without_jetstream();
      if (Instant::clock::now() + retry_pause < deadline) continue;
      fail(Code::timeout, "cannot reach the hub {}: {}", client_.address().shown(),
           silence && !no_responder ? client_.problem()
                                    : "its JetStream is not ready; a cluster needs two of three servers");
    }
  }

  [[noreturn]] void fail_without_jetstream() const {
    fail(Code::refused,
         "the hub {} has no JetStream; start nats-server with -js, and enable it for the account",
         client_.address().shown());
  }

  /// Throws if the reply has an error that is not `expected`.
  json checked_reply(json reply, std::initializer_list<int> expected = {}) {
    const int code = error_code(reply);
    if (code == not_enabled || code == not_enabled_for_account) fail_without_jetstream();
    has_jetstream_ = true;
    if (code == 0 || std::ranges::count(expected, code) != 0) return reply;
    fail(Code::system, "JetStream on the hub {} refused a request: {}", client_.address().shown(),
         reply["error"].value("description", "it gave no reason"));
  }

  json request(const std::string& to, const json& body, std::initializer_list<int> expected = {}) {
    return checked_reply(replies(to, {body.dump()}).front(), expected);
  }

  NatsClient client_;
  bool has_jetstream_ = false;
};

}  // namespace

Connection* tabq_hub_connect(const Address& address) { return new JetStream(address); }

}  // namespace tabq::hub
