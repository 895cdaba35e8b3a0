/// tabq through the C ABI of its shared library, polling. `tabq-c` pops, and `tabq-c-claim` claims and acks.
#include "harness/options.hpp"
#include "harness/peer.hpp"
#include "harness/sandbox.hpp"
#include "tabq.h"

namespace bench {
namespace {

void check(tabq_result result) {
  if (result < 0) throw std::runtime_error(tabq_error_message());
}

template <bool claims>
class End final : public Sender, public Receiver {
 public:
  explicit End(const std::string& name) {
    const tabq_options polling{.size = sizeof(tabq_options), .spin = "always"};
    check(tabq_open(name.c_str(), &polling, &tab_));
  }
  End(const End&) = delete;
  ~End() override {
    tabq_free(item_);
    tabq_free(tab_);
  }

  void send(std::string_view message) override { check(tabq_push(tab_, message.data(), message.size())); }

  std::string_view receive() override {
    check((claims ? tabq_claim : tabq_pop)(tab_, TABQ_FOREVER, &item_));
    if (claims && tabq_ack(tab_, item_->id) != 1) throw std::runtime_error("an ack failed");
    return {static_cast<const char*>(item_->data.data), item_->data.size};
  }

 private:
  tabq_tab* tab_ = nullptr;
  tabq_item* item_ = nullptr;
};

template <bool claims>
Channel open_channel(Wait /*wait*/) {
  return channel_of(
      [sandbox = Sandbox::shared(), name = unique_name()] { return std::make_unique<End<claims>>(name); });
}

const AddPeers added([]() -> std::vector<Peer> {
  return {{.name = "tabq-c", .polls = true, .open = open_channel<false>},
          {.name = "tabq-c-claim", .polls = true, .open = open_channel<true>}};
});

}  // namespace
}  // namespace bench
