// The attach socket's wire format.
#include "tools/attach/frames.hpp"

#include <gtest/gtest.h>

#include "tabq/result.hpp"

namespace tabq::attach {
namespace {

TEST(Frames, ALongPayloadIsSplitAndReadBackFromAnyPieces) {
  const std::string payload(Frame::max_payload + 7, 'x');
  std::string bytes, read;
  put_frames(bytes, Frame::Type::output, payload);
  FrameReader reader;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    reader.feed(std::string_view(bytes).substr(at, 3));
    while (const auto frame = reader.next()) read += frame->payload;
  }
  EXPECT_EQ(read, payload);
  reader.feed("K\x7f\x7f\x7f\x7f");
  EXPECT_THROW(reader.next(), Failure);
}

TEST(Frames, AreATypeABigEndianLengthAndThePayload) {
  using namespace std::string_literals;
  std::string bytes;
  put_frames(bytes, Frame::Type::text, "");
  put_frames(bytes, Frame::Type::keys, std::string(258, 'k'));
  EXPECT_EQ(bytes, "T\0\0\0\0K\0\0\1\2"s + std::string(258, 'k'));
}

TEST(Frames, AHelloAndAnExitAreReadBack) {
  const Hello hello = read_hello(to_json(Hello{Role::follow, term::Size{80, 24}, true}));
  EXPECT_EQ(hello.role, Role::follow);
  EXPECT_EQ(hello.size, (term::Size{80, 24}));
  EXPECT_TRUE(hello.fixed);
  EXPECT_FALSE(read_hello(R"({"version": 1, "role": "tail", "unknown": 0})").size);
  const auto [status, killed] = read_exit_status(to_json(ExitStatus{137, true}));
  EXPECT_EQ(status, 137);
  EXPECT_TRUE(killed);
}

TEST(Frames, ABadHelloIsRefused) {
  for (const auto* json :
       {"", "[]", R"({"version": 2, "role": "watch"})", R"({"version": 1, "role": "boss"})",
        R"({"version": 1, "role": "watch", "rows": 5})"}) {
    EXPECT_THROW(read_hello(json), Failure) << json;
  }
}

TEST(Frames, ASizeIsClampedButMustBePositive) {
  EXPECT_EQ(read_size(R"({"columns": 1e30, "rows": 1})"), (term::Size{term::max_size.columns, 2}));
  EXPECT_THROW(read_size(R"({"columns": 0, "rows": 24})"), Failure);
}

TEST(Frames, AnErrorMessageIsMadePrintable) { EXPECT_EQ(read_error(error_json("a\x1b[2J")), "a\\x1b[2J"); }

}  // namespace
}  // namespace tabq::attach
