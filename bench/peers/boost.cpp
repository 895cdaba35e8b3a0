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

class QueueChannel final : public Channel {
 public:
  // Workers inherit the mapping, so the name can go at once and no crash leaves it behind.
  explicit QueueChannel(Wait wait) : wait_(wait) { Queue::remove(name_.c_str()); }
  std::unique_ptr<Sender> sender() override { return std::make_unique<End>(queue_, wait_); }
  std::unique_ptr<Receiver> receiver() override { return std::make_unique<End>(queue_, wait_); }

 private:
  Wait wait_;
  std::string name_ = unique_name();
  Queue queue_{boost::interprocess::create_only, name_.c_str(), options().bound, options().bytes};
};

const AddPeers added([]() -> std::vector<Peer> {
  return {{.name = "boost", .polls = true, .blocks = true, .mpmc = true, .open = open_channel<QueueChannel>}};
});

}  // namespace
}  // namespace bench
