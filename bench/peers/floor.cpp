/// Lower bounds ("floors") for latency: a lock-free circular buffer for one sender and one receiver, which is
/// not crash-safe. The peer `spsc` polls the buffer, and the peer `futex` sleeps with no spin.
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <cstring>

#include "harness/options.hpp"
#include "harness/peer.hpp"
#include "harness/system.hpp"

namespace bench {
namespace {

using Word = std::atomic<std::uint32_t>;

struct Cursors {
  alignas(cache_line_pair) Word written;
  Word asleep;
  alignas(cache_line_pair) Word read;
};

struct Buffer {
  std::uint32_t slots = std::bit_ceil(static_cast<std::uint32_t>(options().bound));
  std::size_t bytes = options().bytes;
  Shared<Cursors> cursors;
  Mapping data{slots * bytes};

  [[nodiscard]] char* slot(std::uint32_t index) const { return data.data() + (index & (slots - 1)) * bytes; }
};

void futex(Word& word, int operation, std::uint32_t value) {
  syscall(SYS_futex, &word, operation, value, nullptr, nullptr, 0);
}

/// Each end caches the other's cursor, and reloads it only when the buffer looks full or empty.
class End final : public Sender, public Receiver {
 public:
  End(const Buffer& shared, Wait wait) : shared_(&shared), cursors_(&*shared.cursors), wait_(wait) {}

  void send(std::string_view message) override {
    while (written_ - read_ == shared_->slots) {
      read_ = cursors_->read.load(std::memory_order_acquire);
      if (written_ - read_ == shared_->slots) sched_yield();
    }
    std::memcpy(shared_->slot(written_++), message.data(), message.size());
    if (wait_ == Wait::poll) {
      cursors_->written.store(written_, std::memory_order_release);
      return;
    }
    cursors_->written = written_;
    if (cursors_->asleep != 0 && cursors_->asleep.exchange(0) != 0) futex(cursors_->asleep, FUTEX_WAKE, 1);
  }

  std::string_view receive() override {
    while (read_ == written_) {
      written_ = cursors_->written.load(std::memory_order_acquire);
      if (read_ == written_ && wait_ == Wait::block) {
        cursors_->asleep = 1;
        if (cursors_->written == read_) futex(cursors_->asleep, FUTEX_WAIT, 1);
      }
    }
    std::memcpy(buffer_.data(), shared_->slot(read_++), buffer_.size());
    cursors_->read.store(read_, std::memory_order_release);
    return {buffer_.data(), buffer_.size()};
  }

 private:
  const Buffer* shared_;
  Cursors* cursors_;
  Wait wait_;
  std::uint32_t written_ = 0;
  std::uint32_t read_ = 0;
  std::vector<char> buffer_ = std::vector<char>(options().bytes);
};

Channel open_channel(Wait wait) {
  return channel_of(
      [buffer = std::make_shared<Buffer>(), wait] { return std::make_unique<End>(*buffer, wait); });
}

const AddPeers added([]() -> std::vector<Peer> {
  return {{.name = "spsc", .polls = true, .open = open_channel},
          {.name = "futex", .blocks = true, .open = open_channel}};
});

}  // namespace
}  // namespace bench
