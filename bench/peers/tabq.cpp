/// tabq through its public C++ client, with a broker that journals the tab. One peer for each tabq::Spin.
#include "tabq/tabq.hpp"

#include <sched.h>

#include <cstring>

#include "harness/options.hpp"
#include "harness/peer.hpp"
#include "harness/sandbox.hpp"

namespace bench {
namespace {

class End : public Sender, public Receiver {
 public:
  End(const std::string& name, tabq::Spin spin) : tab_(tabq::Tab::open(name, {.spin = spin}).value()) {}

  void send(std::string_view message) override {
    while (refused(tab_.push(message))) sched_yield();
  }

  void send_batch(std::span<const std::string_view> messages) override {
    while (refused(tab_.push_batch(messages))) sched_yield();
  }

  void lend(std::int64_t word) override {
    tabq::Loan loan = tab_.borrow(options().bytes).value();
    std::memcpy(loan.data().data(), &word, sizeof word);
    tab_.publish(loan).value();
  }

  std::int64_t receive_lent() override {
    std::int64_t word = 0;
    std::memcpy(&word, tab_.pop_view(tabq::forever).value()->data().data(), sizeof word);
    return word;
  }

  void sync() { tab_.sync().value(); }

  std::string_view receive() override {
    tab_.pop(item_, tabq::forever).value();
    return item_.data;
  }

  std::size_t receive_batch(std::span<std::string_view> into) override {
    batch_.resize(into.size());
    const std::size_t count = tab_.pop_batch(batch_, tabq::forever).value();
    for (std::size_t i = 0; i < count; ++i) into[i] = batch_[i].data;
    return count;
  }

 private:
  /// Returns whether the tab was full. tabq refuses a push then, where the other peers would wait.
  static bool refused(const tabq::Result<tabq::Id>& pushed) {
    if (pushed.ok()) return false;
    if (pushed.error().code != tabq::Code::full) throw tabq::Failure(pushed.error());
    return true;
  }

  tabq::Tab tab_;
  tabq::Item item_;
  std::vector<tabq::Item> batch_;
};

class SyncingEnd final : public End {
 public:
  using End::End;
  void send(std::string_view message) override {
    End::send(message);
    sync();
  }
};

template <class Writer = End>
Channel open_channel(tabq::Spin spin) {
  const auto sandbox = Sandbox::shared();
  const std::string name = unique_name();
  return {[sandbox, name, spin] { return std::make_unique<Writer>(name, spin); },
          [=] { return std::make_unique<End>(name, spin); }};
}

Peer peer(const char* name, tabq::Spin spin) {
  return {.name = name,
          .polls = spin == tabq::Spin::always,
          .blocks = spin != tabq::Spin::always,
          .batches = true,
          .mpmc = true,
          .lends = true,
          .open = [spin](Wait) { return open_channel(spin); }};
}

const AddPeers added([]() -> std::vector<Peer> {
  return {peer("tabq-always", tabq::Spin::always),
          peer("tabq-adaptive", tabq::Spin::adaptive),
          peer("tabq-never", tabq::Spin::never),
          {.name = "tabq", .mpmc = true, .open_durable = [] {
             return open_channel<SyncingEnd>(tabq::Spin::adaptive);
           }}};
});

}  // namespace
}  // namespace bench
