/// What is particular to the C interface. tests/clients/conformance covers the verbs themselves.
#include <gtest/gtest.h>
#include <tabq.h>

#include <array>
#include <future>
#include <latch>
#include <thread>

#include "support/instance.hpp"

namespace {

using tabq::test::Child;

std::string text(tabq_bytes bytes) { return {bytes.data, bytes.size}; }

testing::AssertionResult refused(tabq_result result, std::string_view words) {
  const std::string_view message = tabq_error_message();
  if (result == TABQ_INVALID && message.find(words) != std::string_view::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << result << ": " << message;
}

class C : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(tabq_open("test", nullptr, &tab), 0) << tabq_error_message(); }
  void TearDown() override {
    tabq_free(item);
    tabq_free(tab);
  }

  tabq::test::Sandbox sandbox;
  tabq_tab* tab = nullptr;
  tabq_item* item = nullptr;
};

using ThreadsInC = C;

TEST_F(C, NullIsRefusedBeforeAnythingIsTaken) {
  ASSERT_EQ(tabq_push(tab, "a", 1), 1);
  EXPECT_TRUE(refused(tabq_push(nullptr, "a", 1), "the tab is NULL"));
  EXPECT_TRUE(refused(tabq_push(tab, nullptr, 1), "the data is NULL"));
  EXPECT_TRUE(refused(tabq_push_all(tab, nullptr, 1, nullptr), "NULL"));
  EXPECT_TRUE(refused(tabq_open(nullptr, nullptr, &tab), "the name is NULL"));
  EXPECT_TRUE(refused(tabq_pop(tab, 0, nullptr), "NULL"));
  EXPECT_TRUE(refused(tabq_pop_view(tab, 0, nullptr), "NULL"));
  EXPECT_TRUE(refused(tabq_pop_batch(tab, 1, 0, nullptr), "NULL"));
  EXPECT_TRUE(refused(tabq_remove(tab, nullptr, 1), "NULL"));
  EXPECT_TRUE(refused(tabq_report(tab, "finished", nullptr, nullptr), "working, done"));
  ASSERT_EQ(tabq_own(tab, nullptr), 0);
  ASSERT_EQ(tabq_report(tab, "idle", nullptr, nullptr), 1);
  EXPECT_TRUE(refused(tabq_next(tab, nullptr, nullptr), "NULL"));
  EXPECT_EQ(tabq_clear(tab), 1);
}

TEST_F(C, AStructFromALaterReleasePassesUnlessItAsksForSomethingNew) {
  struct Later {
    tabq_new_item known;
    std::int64_t unknown;
  };
  std::array<Later, 2> items{{{{sizeof(Later), {"a", 1}}, 0}, {{sizeof(Later), {"b", 1}}, 0}}};
  ASSERT_EQ(tabq_push_all(tab, &items[0].known, 2, nullptr), 1);
  ASSERT_EQ(tabq_get_item(tab, 2, &item), 0);
  EXPECT_EQ(text(item->data), "b");
  EXPECT_EQ(item->size, sizeof(tabq_item));

  items[1].unknown = 1;
  EXPECT_TRUE(refused(tabq_push_all(tab, &items[0].known, 2, nullptr), "upgrade"));
  items[0].known.size = 0;
  EXPECT_TRUE(refused(tabq_push_all(tab, &items[0].known, 1, nullptr), "sizeof"));
  EXPECT_EQ(tabq_clear(tab), 2);
}

TEST_F(C, AnItemIsOverwrittenInPlace) {
  const std::string first(200, 'a');
  const tabq_attribute label{"label", {"x", 1}};
  const tabq_new_item labelled{
      .size = sizeof labelled, .data = {first.data(), 200}, .attributes = &label, .attribute_count = 1};
  ASSERT_EQ(tabq_pop(tab, 0, &item), 0);
  ASSERT_EQ(item, nullptr);
  tabq_push_all(tab, &labelled, 1, nullptr);
  tabq_push(tab, "b", 1);

  ASSERT_EQ(tabq_pop(tab, 0, &item), 1);
  EXPECT_EQ(item->attribute_count, 1U);
  const std::pair<const void*, const void*> places{item, item->data.data};
  ASSERT_EQ(tabq_claim(tab, 0, &item), 1);
  EXPECT_EQ(places, (std::pair<const void*, const void*>(item, item->data.data)));
  EXPECT_STREQ(item->data.data, "b");
  EXPECT_EQ(item->attribute_count, 0U);
  ASSERT_EQ(tabq_pop(tab, 0, &item), 0);
  EXPECT_STREQ(item->data.data, "b");
}

TEST_F(C, ASecondUnpinTouchesNoOtherView) {
  tabq_push(tab, "first", 5);
  tabq_push(tab, "other", 5);
  tabq_view* first = nullptr;
  tabq_view* other = nullptr;
  ASSERT_EQ(tabq_pop_view(tab, 0, &first), 1);
  ASSERT_EQ(tabq_unpin(first), 0);
  EXPECT_EQ(first->data.size, 0U);
  ASSERT_EQ(tabq_pop_view(tab, 0, &other), 1);
  EXPECT_TRUE(refused(tabq_unpin(first), "already"));
  tabq_free(first);
  for (int i = 0; i < 100; ++i) tabq_push(tab, "#####", 5);
  tabq_free(std::exchange(tab, nullptr));
  EXPECT_EQ(text(other->data), "other");
  tabq_free(other);
}

TEST_F(C, AForkedChildClosesItsOwnClaimsAndNotItsParents) {
  tabq_push(tab, "a", 1);
  tabq_push(tab, "b", 1);
  ASSERT_EQ(tabq_claim(tab, 0, &item), 1);
  tabq_tab* idle = nullptr;
  ASSERT_EQ(tabq_open("test", nullptr, &idle), 0);
  Child child([&] {
    EXPECT_EQ(tabq_ack(tab, 1), TABQ_CONFLICT);
    ASSERT_EQ(tabq_claim(tab, 0, &item), 1);
    tabq_close(tab);
    ASSERT_EQ(tabq_pop(idle, 0, &item), 1);
    EXPECT_EQ(text(item->data), "b");
  });
  EXPECT_EQ(child.wait(), 0);
  EXPECT_EQ(tabq_ack(tab, 1), 1);
  tabq_free(idle);
}

TEST_F(ThreadsInC, EachHasItsOwnMessage) {
  ASSERT_EQ(tabq_park(tab, 111), TABQ_NOT_FOUND);
  std::thread([&] { EXPECT_TRUE(refused(tabq_check_name(""), "name")); }).join();
  EXPECT_NE(std::string(tabq_error_message()).find("111"), std::string::npos);
  EXPECT_STREQ(tabq_error_name(TABQ_NOT_FOUND), "not-found");
  EXPECT_STREQ(tabq_error_name(-99), "unknown");
}

TEST_F(ThreadsInC, ClosingAmidCallsLosesNothing) {
  constexpr int workers = 4;
  std::latch busy(workers);
  std::array<std::future<int>, workers> balances;
  for (int worker = 0; worker < workers; ++worker) {
    balances[worker] = std::async(std::launch::async, [&, pushes = worker == 0] {
      tabq_item* taken = nullptr;
      int count = 0;
      tabq_result result = 0;
      while ((result = pushes ? tabq_push(tab, "a", 1) : tabq_pop(tab, TABQ_FOREVER, &taken)) > 0) {
        if (++count == 200) busy.count_down();
      }
      EXPECT_EQ(result, TABQ_CLOSED);
      tabq_free(taken);
      return pushes ? count : -count;
    });
  }
  busy.wait();
  tabq_close(tab);
  int left = 0;
  for (auto& balance : balances) left += balance.get();
  EXPECT_EQ(sandbox.open().status().value().items, static_cast<std::size_t>(left));
  EXPECT_STREQ(tabq_name(tab), "test");
}

}  // namespace
