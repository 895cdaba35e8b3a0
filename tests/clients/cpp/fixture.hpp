/// What the client's tests share: an open tab in a sandbox, and ways to wait for other processes.
#pragma once

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <thread>

#include "support/clock.hpp"
#include "support/instance.hpp"

namespace tabq::test {

using namespace std::chrono_literals;
using Texts = std::vector<std::string>;

/// Only a failing test waits this long.
inline constexpr Millis long_timeout = 60s;

/// Zeroed memory that forked children share.
template <class T>
std::shared_ptr<T> shared() {
  void* at = ::mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return {static_cast<T*>(at), [](T* memory) { ::munmap(memory, sizeof(T)); }};
}

/// Polls for something that another process does without waking anyone.
template <class Condition>
bool eventually(Condition holds) {
  const auto deadline = std::chrono::steady_clock::now() + long_timeout;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(1ms);
  }
  return true;
}

template <class T>
testing::AssertionResult refused(const Result<T>& result, Code code, std::string_view saying = {}) {
  if (result.ok()) return testing::AssertionFailure() << "it was accepted";
  const Error& error = result.error();
  return testing::AssertionResult(error.code == code && error.message.find(saying) != std::string::npos)
         << error.message;
}

class WithTab : public testing::Test {
 protected:
  void TearDown() override { sandbox.check(); }

  Texts texts() {
    Texts all;
    for (const Item& each : tab.items().value().items) all.push_back(each.data);
    return all;
  }

  Status status() { return tab.status().value(); }
  std::string pop(Millis timeout = {}) { return tab.pop(item, timeout).value() ? item.data : "(none)"; }

  /// Returns once a child has run `work` on a handle of its own. The child then lives until it is killed.
  Child client_that(const std::function<void(Tab&)>& work) {
    const auto ready = shared<std::atomic<bool>>();
    Child child([&] {
      Tab own = sandbox.open();
      work(own);
      *ready = true;
      for (;;) ::pause();
    });
    EXPECT_TRUE(eventually([&] { return ready->load(); }));
    return child;
  }

  static void kill(Child& child) {
    child.kill();
    EXPECT_EQ(child.wait(), 128 + SIGKILL);
  }

  Sandbox sandbox;
  Tab tab = sandbox.open();
  Item item;
};

}  // namespace tabq::test
