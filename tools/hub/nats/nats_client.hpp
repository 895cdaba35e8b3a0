/// Requests to a NATS server or cluster, through the official C client.
///
/// The client's own reconnection is off. It would send old requests long after their callers had given up,
/// and takes minutes to notice a link that drops packets. A request that gets no reply moves on to the next
/// server instead.
#pragma once

#include <nats/nats.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/os/fd.hpp"
#include "base/os/instant.hpp"
#include "tools/hub/log/address.hpp"

namespace tabq::hub {

template <auto Destroy>
struct NatsDeleter {
  void operator()(auto* object) const { Destroy(object); }
};
using NatsConnection = std::unique_ptr<natsConnection, NatsDeleter<natsConnection_Destroy>>;
using NatsSubscription = std::unique_ptr<natsSubscription, NatsDeleter<natsSubscription_Destroy>>;

class NatsClient {
 public:
  /// Throws, saying why, if no server takes the connection.
  explicit NatsClient(Address address);

  /// Why an exchange has ended early.
  enum class Silence : std::uint8_t { no_responder, no_reply };
  /// Sends each request to the subject, all at once, and returns the replies in the same order. Sets
  /// `silence`, and returns only the first ones, if the others have not come by the deadline.
  std::vector<std::string> exchange(const std::string& subject, const std::vector<std::string>& requests,
                                    Instant deadline, std::optional<Silence>& silence);
  /// Why the last connection failed or ended, or "".
  [[nodiscard]] const std::string& problem() const { return problem_; }

  void publish(const std::string& subject);
  /// A message of another client on this subject makes news_fd() readable.
  void subscribe(const std::string& subject);
  [[nodiscard]] static int news_fd();

  [[nodiscard]] std::size_t max_payload() const { return max_payload_; }
  [[nodiscard]] const Address& address() const { return address_; }

 private:
  bool connect(Instant deadline);
  void adopt(NatsConnection connection);
  void add_subscription(const std::string& subject);
  void disconnect();

  const Address address_;
  std::vector<std::string> servers_;  ///< Those that were given, and those that they have named.
  std::size_t next_server_ = 0;
  std::vector<std::string> subjects_;
  std::string problem_;
  std::size_t max_payload_ = 0;
  std::string inbox_;
  std::uint64_t requests_ = 0;
  NatsConnection connection_;
  NatsSubscription replies_;
  std::vector<NatsSubscription> subscriptions_;
};

}  // namespace tabq::hub
