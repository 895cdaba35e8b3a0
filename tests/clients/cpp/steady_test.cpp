/// Once a tab has its memory and is dirty, push, pop, claim and ack make no system call and no heap
/// allocation.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>
#include <cstdlib>

#include "fixture.hpp"

namespace {
/// Like the seccomp filter below, this covers only the calling thread.
thread_local std::size_t allocations = 0;
}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

namespace tabq::test {
namespace {

class Steady : public WithTab {
 protected:
  struct Result {
    int status;
    std::size_t allocations;
  };

  /// Runs `round` in a child that the kernel kills at its first system call.
  Result run_confined(const std::function<void(Tab&)>& round) {
    const auto counted = shared<std::size_t>();
    Child child([&] {
      Tab own = sandbox.open();
      // With no broker the tab stays dirty, and keeps the memory that the warm-up gave it.
      sandbox.ban_broker();
      for (int i = 0; i < 2000; ++i) round(own);
      allocations = 0;
      confine();
      for (int i = 0; i < 2000; ++i) round(own);
      *counted = allocations;
      ::syscall(SYS_exit_group, 0);
    });
    return {child.wait(), *counted};
  }

 private:
  static void confine() {
    std::array<sock_filter, 4> rules{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)}};
    const sock_fprog program{rules.size(), rules.data()};
    ASSERT_EQ(::prctl(PR_SET_DUMPABLE, 0), 0);
    ASSERT_EQ(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ASSERT_EQ(::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
  }
};

TEST_F(Steady, PushAndPopMakeNoSystemCallAndNoAllocation) {
  const std::string data(256, 'x');
  const std::vector<std::string_view> batch(8, data);
  std::vector<Item> items(batch.size());
  const auto result = run_confined([&](Tab& own) {
    own.push(data).value();
    own.pop(item).value();
    own.push_batch(batch).value();
    for (std::size_t left = batch.size(); left > 0;) left -= own.pop_batch(items).value();
    Loan loan = own.borrow(data.size()).value();
    own.publish(loan).value();
    own.peek().value();
    own.pop_view().value();
  });
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.allocations, 0U);
}

TEST_F(Steady, ClaimAndAckMakeNoSystemCallAndNoAllocation) {
  const std::string data(256, 'x');
  const auto result = run_confined([&](Tab& own) {
    for (int i = 0; i < 2; ++i) own.push(data).value();
    own.claim(item).value();
    own.ack(item.id).value();
    own.claim(item, {}, 1min).value();
    own.release(item.id).value();
    own.claim(item, {}, 1min).value();
    own.extend(item.id).value();
    own.ack(item.id, data).value();
  });
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.allocations, 0U);
}

/// The parameters are the items' size, and whether they are claimed.
class SteadyEnds : public Steady, public testing::WithParamInterface<std::tuple<int, bool>> {};

TEST_P(SteadyEnds, MakeNoSystemCallAndNoAllocationAlone) {
  const std::string data(std::get<0>(GetParam()), 'x');
  const auto result = run_confined([&](Tab& own) {
    own.push(data).value();
    (void)(std::get<1>(GetParam()) ? own.claim(item).value() && own.ack(item.id).value()
                                   : own.pop(item).value());
  });
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.allocations, 0U);
}

INSTANTIATE_TEST_SUITE_P(InSlotsAndInBlocks, SteadyEnds,
                         testing::Combine(testing::Values(256, 4096), testing::Bool()));

TEST_F(Steady, TheFilterCanFail) {
  EXPECT_EQ(run_confined([](Tab&) { ::getppid(); }).status, 128 + SIGSYS);
}

TEST_F(Steady, TheCountOfAllocationsCanFail) {
  EXPECT_GT(run_confined([](Tab& own) { own.settings().value(); }).allocations, 0U);
}

}  // namespace
}  // namespace tabq::test
