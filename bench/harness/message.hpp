/// The payload of every scenario. The receiver checks each byte that is not in the header.
///
///     0         8          16         20     24              size - 8   size
///     | sequence | sent_ns | producer | last | fixed pattern | sequence |
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

#include "harness/options.hpp"

namespace bench {

struct Header {
  std::uint64_t sequence = 0;
  std::int64_t sent_ns = 0;
  std::uint32_t producer = 0;
  std::uint32_t last = 0;  ///< Nonzero tells the receiver to stop.
};

class Message {
 public:
  explicit Message(std::size_t size = options().bytes) : bytes_(size, '\0') {
    for (std::size_t i = 0; i < size; ++i) bytes_[i] = static_cast<char>(i % 251);
  }

  /// Returns the bytes to send, which are valid until the next call.
  std::string_view write(const Header& header) {
    std::memcpy(bytes_.data(), &header, sizeof header);
    std::memcpy(&bytes_[trailer()], &header.sequence, sizeof header.sequence);
    return bytes_;
  }

  /// Throws unless `received` is a whole message.
  [[nodiscard]] Header read(std::string_view received) const {
    if (received.size() != bytes_.size()) throw std::runtime_error("a message has the wrong size");
    Header header;
    std::memcpy(&header, received.data(), sizeof header);
    if (std::memcmp(&received[sizeof header], &bytes_[sizeof header], trailer() - sizeof header) != 0 ||
        std::memcmp(&received[trailer()], &header.sequence, sizeof header.sequence) != 0) {
      throw std::runtime_error("message " + std::to_string(header.sequence) + " is damaged");
    }
    return header;
  }

  /// Like read(), but also throws unless the message has this sequence number.
  [[nodiscard]] Header read(std::string_view received, std::uint64_t sequence) const {
    const Header header = read(received);
    if (header.sequence != sequence) {
      throw std::runtime_error("got message " + std::to_string(header.sequence) + " in place of " +
                               std::to_string(sequence));
    }
    return header;
  }

 private:
  [[nodiscard]] std::size_t trailer() const { return bytes_.size() - sizeof(Header::sequence); }

  std::string bytes_;
};

}  // namespace bench
