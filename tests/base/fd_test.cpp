#include "base/os/fd.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <future>

#include "base/os/proc.hpp"
#include "base/text/fail.hpp"

namespace tabq {
namespace {

TEST(Fd, ClosesWhenReplacedButNotWhenMoved) {
  Fd first = Fd::open("/dev/null", O_RDONLY);
  const int number = first.get();
  Fd second = std::move(first);
  EXPECT_EQ(fcntl(number, F_GETFD), FD_CLOEXEC);
  second = Fd();
  EXPECT_FALSE(second);
  EXPECT_EQ(fcntl(number, F_GETFD), -1);
}

TEST(Fd, ReportsAMissingFile) {
  EXPECT_FALSE(Fd::try_open("/nonexistent/a", O_RDONLY));
  EXPECT_EQ(errno, ENOENT);
  const auto opened = attempt([] { return Fd::open("/nonexistent/a", O_RDONLY); });
  EXPECT_EQ(opened.error().code, Code::not_found);
  EXPECT_EQ(opened.error().message, "cannot open /nonexistent/a: No such file or directory");
}

TEST(Fd, NeverTakesTheNumberOfAClosedStandardStream) {
  const Fd saved(dup(STDIN_FILENO));
  close(STDIN_FILENO);
  const Fd file = Fd::open("/dev/null", O_RDONLY);
  dup2(saved.get(), STDIN_FILENO);
  EXPECT_GT(file.get(), STDERR_FILENO);
}

TEST(Fd, ALockShowsToOtherDescriptionsUntilItsOwnerCloses) {
  Fd owner = memory_file("lock");
  const Fd other = Fd::open(fd_path(owner.get()), O_RDWR);
  ASSERT_TRUE(owner.try_lock(3));
  EXPECT_FALSE(owner.is_locked(3));
  EXPECT_FALSE(other.is_locked(0, 3));
  EXPECT_TRUE(other.is_locked(0, 4));
  EXPECT_FALSE(other.try_lock(3));
  owner = Fd();
  EXPECT_TRUE(other.try_lock(3));
}

TEST(Files, WriteAllWaitsForANonBlockingPipe) {
  Pipe pipe;
  fcntl(pipe.write_end.get(), F_SETFL, O_NONBLOCK);
  auto received = std::async(std::launch::async, [&] { return read_all(pipe.read_end.get()); });
  const std::string bytes = std::string(1 << 20, 'a') + "end";
  EXPECT_TRUE(write_all(pipe.write_end.get(), bytes));
  pipe.write_end = Fd();
  EXPECT_TRUE(received.get() == bytes);
}

TEST(Files, FailuresSetErrno) {
  EXPECT_FALSE(write_all(Fd::open("/dev/full", O_WRONLY).get(), "a"));
  EXPECT_EQ(errno, ENOSPC);
  EXPECT_FALSE(read_file("/"));
  EXPECT_EQ(errno, EISDIR);
}

TEST(Files, ReadsUpToALimitOrALineEnd) {
  EXPECT_EQ(read_file("/dev/zero", 20'000), std::string(20'000, '\0'));
  const Fd file = memory_file("lines");
  ASSERT_TRUE(write_all(file.get(), "one\ntwo\n"));
  EXPECT_EQ(file.size(), 8U);
  EXPECT_EQ(read_file(fd_path(file.get())), "one\ntwo\n");
  EXPECT_EQ(first_line(fd_path(file.get())), "one");
  EXPECT_EQ(first_line("/nonexistent"), "");
}

}  // namespace
}  // namespace tabq
