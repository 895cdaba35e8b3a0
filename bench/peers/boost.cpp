/// Boost.Interprocess's message_queue, with every message at one priority.
#include <boost/interprocess/ipc/message_queue.hpp>

#include "harness/options.hpp"
#include "harness/peer.hpp"

namespace bench {
namespace {

using Queue = boost::interprocess::message_queue;

class End final : public Sender, public Receiver {
 public:
  End(Queue& queue, Wait wait) : queue_(&queue), wait_(wait) {}

  void send(std::string_view message) override { queue_->send(message.data(), message.size(), 0); }

  std::string_view receive() override {
    Queue::size_type size = 0;
    unsigned priority = 0;
    if (wait_ == Wait::block) {
      queue_->receive(buffer_.data(), buffer_.size(), size, priority);
    } else {
      while (!queue_->try_receive(buffer_.data(), buffer_.size(), size, priority)) {
      }
    }
    return {buffer_.data(), size};
  }

 private:
  Queue* queue_;
  Wait wait_;
  std::vector<char> buffer_ = std::vector<char>(options().bytes);
};

Channel open_channel(Wait wait) {
  const std::string name = unique_name();
  const auto queue = std::make_shared<Queue>(boost::interprocess::create_only, name.c_str(), options().bound,
                                             options().bytes);
  // Workers inherit the mapping, so the name can go at once and no crash leaves it behind.
  Queue::remove(name.c_str());
  return channel_of([=] { return std::make_unique<End>(*queue, wait); });
}

const AddPeers added([]() -> std::vector<Peer> {
  return {{.name = "boost", .polls = true, .blocks = true, .mpmc = true, .open = open_channel}};
});

}  // namespace
}  // namespace bench
