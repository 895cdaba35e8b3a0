// The key decoder: the kind, name and text of keys in each encoding.
#include "tools/term/keys.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "random_bytes.hpp"

namespace tabq::term {
namespace {

using Kinds = std::vector<Key::Kind>;
using enum Key::Kind;

std::vector<Key> decoded(std::string_view bytes) {
  KeyDecoder decoder;
  auto keys = decoder.feed(bytes);
  for (const auto& key : decoder.flush()) keys.push_back(key);
  return keys;
}

Kinds kinds(std::string_view bytes) {
  Kinds found;
  for (const auto& key : decoded(bytes)) found.push_back(key.kind);
  return found;
}

/// Returns the names of the keys that have one, each followed by a space.
std::string names(std::string_view bytes) {
  std::string found;
  for (const auto& key : decoded(bytes)) found += key.name.empty() ? "" : key.name + ' ';
  return found;
}

TEST(Keys, ReadsEachEncodingOfTheKeysThatMatter) {
  EXPECT_EQ(kinds("\r\x1b[13u\x1b[13;129u"), Kinds(3, enter));
  EXPECT_EQ(kinds("\n\x1b\r\x1b[13;2u\x1b[27;2;13~"), Kinds(4, text));
  EXPECT_EQ(kinds("\x03\x1b[99;5u\x1b[27;5;99~"), Kinds(3, interrupt));
  EXPECT_EQ(kinds("\x1b[27u\x1b"), Kinds(2, escape));
  EXPECT_EQ(kinds("\x1b[A\t"), Kinds(2, other));
}

TEST(Keys, RepliesFocusMouseAndReleasesAreNoTyping) {
  EXPECT_EQ(kinds("\x1b[I\x1b[<0;3;4M\x1b[?62c\x1b[3;1R\x1b]11;rgb:0/0/0\a\x1bP>|x\x1b\\\x1b[97;1:3u"),
            Kinds(7, report));
  EXPECT_EQ(kinds("\x1b[M !!a"), (Kinds{report, report, text}));
}

TEST(Keys, EnterInsideAPasteIsText) {
  EXPECT_EQ(kinds("\x1b[200~a\rb\x1b[201~\r"), (Kinds{text, text, text, enter}));
}

TEST(Keys, EveryByteComesOutOnceAndInOrder) {
  std::mt19937 random(1);
  KeyDecoder decoder;
  std::string in, out;
  const auto feed = [&](const std::string& bytes) {
    in += bytes;
    for (const auto& key : decoder.feed(bytes)) out += key.bytes;
  };
  for (int i = 0; i < 3000; ++i) feed(noise(random));
  for (std::size_t extra = 0; extra < 8; ++extra) {
    feed("\x1b]" + std::string(Tokenizer::max_sequence - extra, 'x') + "\x1b\\");
  }
  EXPECT_TRUE(in == out);
}

TEST(Hotkey, IsKnownInEveryEncodingButNotInAPaste) {
  const auto presses = [](std::string_view setting, std::string_view bytes) {
    return std::ranges::count(KeyDecoder().feed(bytes), setting, &Key::name);
  };
  EXPECT_EQ(presses("ctrl-q", "\x11\x1b[113;5u\x1b[113;69u\x1b[27;5;113~"), 4);
  EXPECT_EQ(presses("ctrl-\\", "\x1c\x1b[92;5u\x1b[27;5;92~"), 3);
  EXPECT_EQ(presses("ctrl-_", "\x1f\x1b[45;6u"), 2);
  EXPECT_EQ(presses("ctrl-q", "q\x1b[113;7u\x1b[113;5:3u\x1b[200~\x11\x1b[113;5u\x1b[201~"), 0);
}

TEST(Keys, AKeyHasOneNameInEveryEncoding) {
  EXPECT_EQ(names("\x1b[A\x1bOA\x1b[1;1A\x1b[1;129A"), "up up up up ");
  EXPECT_EQ(names("\x1b[H\x1bOH\x1b[1~\x1b[7~"), "home home home home ");
  EXPECT_EQ(names("\r\x1bOM\x1b[13u\x1b[57414u"), "enter enter enter enter ");
  EXPECT_EQ(names("\x1b[Z\x1b[9;2u\x1b[27;2;9~"), "shift-tab shift-tab shift-tab ");
  EXPECT_EQ(names("\033b\x1b[98;3u\x1b[27;3;98~"), "alt-b alt-b alt-b ");
  EXPECT_EQ(names("\x1e\x1b[54;6u\x1b[27;6;94~"), "ctrl-^ ctrl-^ ctrl-^ ");
  EXPECT_EQ(names("\x1b\x7f\x1b[3~\x1b[5;5~\x1b[1;8D"),
            "alt-backspace delete ctrl-page-up ctrl-alt-shift-left ");
}

TEST(Keys, TextReportsAndUnknownKeysHaveNoName) {
  EXPECT_EQ(names("up\x1b[M\r\r\r\x1b[1;2R\x1b[15~\x1bOP\x1b[57441;2u\x1b[100;9u\x1b[200~\r\x1b[A\x1b[201~"),
            "");
}

TEST(Keys, OnlyCharactersAndNewlinesTypeText) {
  std::string typed;
  for (const auto& key : decoded("é\x1b[120;2u\x1b[233;2u\x1b[13;5u\033b\x1bOA\t\x1b[97;5u\x1b[57441;2u"))
    typed += key.text;
  EXPECT_EQ(typed, "éXÉ\n");
}

TEST(Keys, AControlKeyAfterAltShiftOIsStillThatKey) {
  EXPECT_EQ(kinds("\x1bO\rA"), (Kinds{other, enter, text}));
}

TEST(Keys, ALoneEscapeIsAKeyOnlyAtAFlushAndNeverInAPaste) {
  KeyDecoder decoder;
  EXPECT_TRUE(decoder.feed("\x1b").empty());
  EXPECT_TRUE(decoder.unfinished());
  EXPECT_EQ(decoder.flush().at(0).name, "esc");
  decoder.feed("\x1b[200~a\x1b");
  EXPECT_TRUE(decoder.flush().empty());
  decoder.feed("[201~");
  EXPECT_FALSE(decoder.pasting());
}

TEST(Keys, OnlyTheReplyToAQueryIsMarkedAsOne) {
  std::string marks;
  for (const auto& key : decoded("\x1b[?62c\x1b]7501;?\a\x1b[I\x1b[<0;3;4M\x1b[97;1:3u"))
    marks += key.reply ? 'y' : 'n';
  EXPECT_EQ(marks, "yynnn");
}

}  // namespace
}  // namespace tabq::term
