#include "shm/ring/yielding_wait.hpp"

#include <gtest/gtest.h>

#include <thread>

namespace tabq::ring {
namespace {

using namespace std::chrono_literals;

TEST(YieldingWait, EndsOnceItHasLostTheCoreForATimeSlice) {
  int looks = 0;
  YieldingWait().until(Steady::now() + 1h, [&] {
    std::this_thread::sleep_for(5ms);  // As if a busy program had the core.
    return ++looks == 3;
  });
  EXPECT_EQ(looks, 1);
}

}  // namespace
}  // namespace tabq::ring
