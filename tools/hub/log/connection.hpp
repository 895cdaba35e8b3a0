/// What tabq needs of a hub: named streams of numbered messages. tools/hub/nats implements it, in a module
/// that only a command with a hub loads.
///
/// One thread at a time may use a connection. It reconnects by itself. A call that gets no answer within
/// `patience` throws Code::timeout, and one that the hub turns down throws another Failure.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "address.hpp"
#include "tabq/time.hpp"

namespace tabq::hub {

inline constexpr Millis patience{4000};

/// A message's number in its stream. They count from 1.
using Sequence = std::uint64_t;

struct Message {
  Sequence sequence = 0;
  Time at;  ///< By the hub's clock.
  std::string bytes;
};

/// Which messages a stream has.
struct Extent {
  Sequence first = 0;
  Sequence last = 0;
  std::set<Sequence> gaps;  ///< A server that is out of room may use up a number.
  std::string version;      ///< Differs for two streams that end with different messages.
};

class Connection {
 public:
  virtual ~Connection() = default;

  /// The description of each of tabq's streams, the oldest first.
  virtual std::vector<std::string> descriptions() = 0;
  /// Does nothing if the stream exists. Its name has only letters, digits, dashes and underscores.
  virtual void create(const std::string& stream, const std::string& description) = 0;
  /// The most bytes that one message may have.
  [[nodiscard]] virtual std::size_t message_bytes() const = 0;
  /// Returns once the hub has stored the message, which it may have done more than once. After a Failure the
  /// message may or may not be stored.
  virtual Sequence append(const std::string& stream, std::string_view bytes) = 0;
  /// Returns nothing if the stream is missing.
  virtual std::optional<Extent> extent(const std::string& stream) = 0;
  /// Visits the messages of `extent` from `first` on, in order. Returns false at one that is not there.
  virtual bool read(const std::string& stream, const Extent& extent, Sequence first,
                    const std::function<void(Message)>& visit) = 0;
  /// Deletes the messages before `kept`.
  virtual void trim(const std::string& stream, Sequence kept) = 0;

  /// Has another client's announce() of this stream make news_fd() readable. An announcement may be lost.
  virtual void watch(const std::string& stream) = 0;
  virtual void announce(const std::string& stream) = 0;
  /// An eventfd.
  [[nodiscard]] virtual int news_fd() const = 0;
};

/// The module's one entry point. The caller owns the result.
extern "C" [[gnu::visibility("default")]] Connection* tabq_hub_connect(const Address& address);

/// Loads the module at that path, and connects. Throws if the hub is unsafe: see check_address().
std::unique_ptr<Connection> connect(const std::string& module, const Address& address);

}  // namespace tabq::hub
