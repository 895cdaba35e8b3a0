/// The floor of a synced push: overwriting the next bytes of a file whose blocks exist, then fdatasync.
#include <fcntl.h>
#include <unistd.h>

#include "harness/options.hpp"
#include "harness/peer.hpp"
#include "harness/sandbox.hpp"
#include "harness/system.hpp"

namespace bench {
namespace {

constexpr std::size_t file_bytes = 8 << 20;
/// A longer write makes the page cache keep a larger unit, all of which each sync would then write.
constexpr std::size_t page_bytes = 4096;

class End final : public Sender, public Receiver {
 public:
  explicit End(int file) : file_(file) {}

  void send(std::string_view message) override {
    check(pwrite(file_, message.data(), message.size(), step()), "overwrite a file");
    check(fdatasync(file_), "sync a file");
  }

  std::string_view receive() override {
    check(pread(file_, buffer_.data(), buffer_.size(), step()), "read a file");
    return buffer_;
  }

 private:
  off_t step() { return static_cast<off_t>(count_++ * buffer_.size()); }

  int file_;
  std::size_t count_ = 0;
  std::string buffer_ = std::string(options().bytes, '\0');
};

class File final : public Channel {
 public:
  File() {
    check(file_, "make a file");
    const std::string zeros(page_bytes, '\0');
    for (std::size_t at = 0; at < file_bytes; at += page_bytes) {
      check(write(file_, zeros.data(), zeros.size()), "fill a file");
    }
    check(fsync(file_), "sync a file");
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() override { close(file_); }

  std::unique_ptr<Sender> sender() override { return std::make_unique<End>(file_); }
  std::unique_ptr<Receiver> receiver() override { return std::make_unique<End>(file_); }

 private:
  Directory folder_;
  int file_ = open((folder_.path / "log").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
};

const AddPeers added([]() -> std::vector<Peer> {
  return {{.name = "fdatasync", .open_durable = [] { return std::make_unique<File>(); }}};
});

}  // namespace
}  // namespace bench
