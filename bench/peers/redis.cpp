/// A Redis list, through hiredis on a Unix socket: LPUSH and BRPOP. bench/run starts the server, with no
/// persistence, or for a durable channel with `appendfsync always`.
#include <hiredis/hiredis.h>

#include "base/os/environment.hpp"
#include "harness/options.hpp"
#include "harness/peer.hpp"

namespace bench {
namespace {

class End final : public Sender, public Receiver {
 public:
  explicit End(std::string list) : list_(std::move(list)) {
    const std::string socket = tabq::environment("TABQ_BENCH_REDIS");
    if (socket.empty()) throw std::runtime_error("no redis-server runs; use bench/run");
    server_.reset(redisConnectUnix(socket.c_str()));
    if (server_->err != 0) throw std::runtime_error(server_->errstr);
  }

  void send(std::string_view message) override {
    keep(redisCommand(server_.get(), "LPUSH %s %b", list_.c_str(), message.data(), message.size()));
  }

  std::string_view receive() override {
    keep(redisCommand(server_.get(), "BRPOP %s 0", list_.c_str()));
    return {reply_->element[1]->str, reply_->element[1]->len};
  }

 private:
  void keep(void* reply) {
    reply_.reset(static_cast<redisReply*>(reply));
    if (!reply_) throw std::runtime_error(server_->errstr);
    if (reply_->type == REDIS_REPLY_ERROR) throw std::runtime_error(reply_->str);
  }

  std::string list_;
  std::unique_ptr<redisContext, void (*)(redisContext*)> server_{nullptr, redisFree};
  std::unique_ptr<redisReply, void (*)(void*)> reply_{nullptr, freeReplyObject};
};

Channel open_channel(Wait /*wait*/) {
  return channel_of([name = unique_name()] { return std::make_unique<End>(name); });
}

const AddPeers added([]() -> std::vector<Peer> {
  return {
      {.name = "redis", .blocks = true, .mpmc = true, .slow = true, .open = open_channel, .open_durable = [] {
         return open_channel(Wait::block);
       }}};
});

}  // namespace
}  // namespace bench
