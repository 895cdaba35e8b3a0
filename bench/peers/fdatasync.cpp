/// A lower bound for a synced push: overwrites the next bytes of a preallocated file, then calls fdatasync.
#include <fcntl.h>
#include <unistd.h>

#include "harness/options.hpp"
#include "harness/peer.hpp"
#include "harness/sandbox.hpp"
#include "harness/system.hpp"

namespace bench {
namespace {

constexpr std::size_t file_bytes = 8 << 20;
/// A longer write makes the page cache use larger folios, and each sync would then write a whole folio.
constexpr std::size_t page_bytes = 4096;

class End final : public Sender, public Receiver {
 public:
  explicit End(int file) : file_(file) {}

  void send(std::string_view message) override {
    checked(pwrite(file_, message.data(), message.size(), step()), "overwrite a file");
    checked(fdatasync(file_), "sync a file");
  }

  std::string_view receive() override {
    checked(pread(file_, buffer_.data(), buffer_.size(), step()), "read a file");
    return buffer_;
  }

 private:
  off_t step() { return static_cast<off_t>(count_++ * buffer_.size()); }

  int file_;
  std::size_t count_ = 0;
  std::string buffer_ = std::string(options().bytes, '\0');
};

Channel open_channel() {
  const auto folder = std::make_shared<Directory>();
  const auto file = std::make_shared<Fd>(Fd::open(folder->path / "log", O_RDWR | O_CREAT));
  const std::string zeros(page_bytes, '\0');
  for (std::size_t at = 0; at < file_bytes; at += page_bytes) {
    checked(write(file->get(), zeros.data(), zeros.size()), "fill a file");
  }
  checked(fsync(file->get()), "sync a file");
  return channel_of([folder, file] { return std::make_unique<End>(file->get()); });
}

const AddPeers added([]() -> std::vector<Peer> {
  return {{.name = "fdatasync", .open_durable = open_channel}};
});

}  // namespace
}  // namespace bench
