/// A naive queue: a JSON array in a file, changed under a lock and replaced by a rename, with no sync.
#include <fcntl.h>
#include <sys/file.h>

#include <boost/algorithm/hex.hpp>
#include <fstream>
#include <nlohmann/json.hpp>

#include "harness/peer.hpp"
#include "harness/sandbox.hpp"
#include "harness/system.hpp"

namespace bench {
namespace {

class End final : public Sender, public Receiver {
 public:
  explicit End(const std::string& path) : path_(path), lock_(Fd::open(path + ".lock", O_RDWR | O_CREAT)) {}

  void send(std::string_view message) override {
    change([&](nlohmann::json& queue) { queue.push_back(boost::algorithm::hex(std::string(message))); });
  }

  /// Polls without the lock, which is safe because a rename is atomic.
  std::string_view receive() override {
    while (read().empty()) {
    }
    change([&](nlohmann::json& queue) {
      buffer_ = boost::algorithm::unhex(queue.at(0).get<std::string>());
      queue.erase(0);
    });
    return buffer_;
  }

 private:
  [[nodiscard]] nlohmann::json read() const { return nlohmann::json::parse(std::ifstream(path_)); }

  template <class Change>
  void change(Change apply) {
    checked(flock(lock_.get(), LOCK_EX), "lock a file");
    nlohmann::json queue = read();
    apply(queue);
    std::ofstream(path_ + ".new") << queue;
    std::filesystem::rename(path_ + ".new", path_);
    checked(flock(lock_.get(), LOCK_UN), "unlock a file");
  }

  std::string path_;
  Fd lock_;
  std::string buffer_;
};

Channel open_channel(Wait /*wait*/) {
  const auto folder = std::make_shared<Directory>();
  const std::string path = folder->path / "queue.json";
  std::ofstream(path) << "[]";
  return channel_of([folder, path] { return std::make_unique<End>(path); });
}

const AddPeers added([]() -> std::vector<Peer> {
  return {{.name = "json-file", .polls = true, .slow = true, .open = open_channel}};
});

}  // namespace
}  // namespace bench
