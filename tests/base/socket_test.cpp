#include "base/os/socket.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/socket.h>

#include <filesystem>

#include "base/text/fail.hpp"

namespace tabq {
namespace {

/// Connects two sockets through a directory whose path is too long for a sockaddr_un.
class Socket : public testing::Test {
 protected:
  void SetUp() override {
    std::string path = testing::TempDir() + std::string(150, 'd') + "XXXXXX";
    ASSERT_NE(mkdtemp(path.data()), nullptr);
    const Fd directory = Fd::open(path, O_PATH), listener = unix_socket(SOCK_STREAM);
    const sockaddr_un address = socket_address(directory, "socket");
    EXPECT_TRUE(bind_socket(listener, address) && listen(listener.get(), 1) == 0 &&
                connect_socket(client, address));
    std::filesystem::remove_all(path);
    ASSERT_FALSE(HasFailure());
    server = Fd(accept(listener.get(), nullptr, nullptr));
  }

  static constexpr Millis no_timeout{-1};
  Fd client = unix_socket(SOCK_STREAM);
  Fd server;
};

TEST_F(Socket, CarriesALineThatIsSentInParts) {
  EXPECT_EQ(same_user_peer(server), getpid());
  EXPECT_TRUE(send_text(client, std::string(5000, 'a')) && send_text(client, "\n"));
  EXPECT_EQ(receive_line(server, 5001, no_timeout), std::string(5000, 'a') + "\n");
}

TEST_F(Socket, RefusesALineOverTheLimit) {
  send_text(client, "abc\n");
  EXPECT_EQ(receive_line(server, 3, no_timeout), std::nullopt);
}

TEST_F(Socket, SilenceIsATimeout) {
  EXPECT_FALSE(await_input(server, Millis(0)));
  EXPECT_EQ(attempt([&] { return receive_line(server, 10, Millis(0)); }).error().code, Code::timeout);
}

TEST_F(Socket, APeerThatClosesRaisesNoSignal) {
  send_text(client, "half a line");
  client = Fd();
  EXPECT_EQ(receive_line(server, 100, no_timeout), std::nullopt);
  EXPECT_FALSE(send_text(server, "\n"));
}

}  // namespace
}  // namespace tabq
