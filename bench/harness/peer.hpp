/// The interface of a peer: a queue that the scenarios measure, tabq included. Any call may throw.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// How a receiver waits for a message.
enum class Wait : std::uint8_t { poll, block };

class Sender {
 public:
  virtual ~Sender() = default;
  /// Copies the message in, waiting for room if need be.
  virtual void send(std::string_view message) = 0;
  virtual void send_batch(std::span<const std::string_view> /*messages*/) {
    throw std::logic_error("this peer has no batches");
  }
  /// Sends a message of options().bytes with no copy, writing only its first word.
  virtual void lend(std::int64_t /*word*/) { throw std::logic_error("this peer always copies"); }
};

class Receiver {
 public:
  virtual ~Receiver() = default;
  /// Waits for a message and copies it out. The copy lasts until the next call.
  virtual std::string_view receive() = 0;
  /// Like receive(), for between one and into.size() messages. Returns how many.
  virtual std::size_t receive_batch(std::span<std::string_view> /*into*/) {
    throw std::logic_error("this peer has no batches");
  }
  /// Waits for a message from lend(), reads its first word in place, and releases it.
  virtual std::int64_t receive_lent() { throw std::logic_error("this peer always copies"); }
};

/// A one-way queue for options().bound messages of options().bytes. The parent makes it, and each worker
/// opens its own ends after the fork: receivers first, as opening a sender may wait for a receiver.
struct Channel {
  std::function<std::unique_ptr<Sender>()> sender;
  std::function<std::unique_ptr<Receiver>()> receiver;
};

/// Makes a channel whose ends are both opened by `open_end`, which also owns the queue.
template <class F>
Channel channel_of(const F& open_end) {
  return {open_end, open_end};
}

struct Peer {
  std::string name;
  bool polls = false;
  bool blocks = false;
  bool batches = false;  ///< Implements send_batch() and receive_batch().
  bool mpmc = false;     ///< Allows many senders, and many receivers that compete for each message.
  bool lends = false;    ///< Implements lend() and receive_lent().
  bool slow = false;     ///< Too slow for the scenarios that pace messages or vary their size.
  std::size_t max_bytes = SIZE_MAX;
  std::function<Channel(Wait)> open;
  /// Opens a channel whose send() returns once the message is on disk. Empty if the peer has none.
  std::function<Channel()> open_durable;

  [[nodiscard]] bool can(Wait wait) const { return wait == Wait::poll ? polls : blocks; }
};

inline std::vector<Peer>& peers() {
  static std::vector<Peer> all;
  return all;
}

/// A peer's file defines one of these at namespace scope.
struct AddPeers {
  explicit AddPeers(std::vector<Peer> (*make)()) noexcept {
    for (Peer& peer : make()) peers().push_back(std::move(peer));
  }
};

}  // namespace bench
