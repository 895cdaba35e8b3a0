// Fuzzes the screen model. The input is a program's output, in which 0xfd and two more bytes are a resize.
#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

#include "property.hpp"
#include "stream.hpp"
#include "tools/agents/terminal/screen_rules/screen_rules.hpp"

namespace tabq::fuzz {
namespace {

using term::Emulator;
using term::Token;

std::string filtered(const Reads& reads) {
  term::Tokenizer tokenizer;
  term::VtermFilter filter;
  std::string out;
  for (const auto read : reads) tokenizer.feed(read, [&](const Token& token) { filter.feed(token, out); });
  return out;
}

void check_filter(std::string_view bytes) {
  const std::string out = filtered({bytes});
  require(filtered(pieces(bytes)) == out, "what libvterm gets does not depend on where reads end");
  require(boost::locale::conv::utf_to_utf<char>(out) == out, "libvterm gets only whole characters");
  term::Tokenizer tokenizer;
  tokenizer.feed(out, [](const Token& token) {
    require(token.kind == Token::Kind::text || token.kind == Token::Kind::escape ||
                (token.kind == Token::Kind::csi && term::Csi(token.bytes).parameters.size() < 16),
            "libvterm gets no string, broken sequence or long list of parameters");
  });
  require(!tokenizer.unfinished(), "libvterm is never left inside a sequence");
}

/// Returns everything that the runner reads from a screen, as one string.
std::string snapshot(const Emulator& screen) {
  using Box = agents::Profile::Box;
  const auto [row, column] = screen.cursor();
  require(row >= 0 && row < screen.size().rows && column >= 0 && column < screen.size().columns,
          "the cursor is on the screen");
  std::string seen = std::to_string(row) + ',' + std::to_string(column) + screen.modes().redo();
  for (int each = 0; each < screen.size().rows; ++each) seen += screen.text(each) + '\n';
  for (const auto find : {Box::Find::prompt, Box::Find::mark, Box::Find::bar}) {
    const Box box{.find = find, .prompt = "> ", .rule = "-"};
    seen.append(name(classify_screen(box, screen).screen)).append(text_before_cursor(box, screen));
  }
  return seen;
}

std::string feed_and_snapshot(Emulator& screen, const Reads& reads) {
  std::string payloads, replies;
  for (const auto read : reads) {
    const auto effects = screen.feed(read, true);
    for (const auto& payload : effects.osc_payloads) payloads += payload + '\a';
    replies += effects.replies;
  }
  return payloads + replies + snapshot(screen);
}

}  // namespace

void test(std::string_view input) {
  const std::string bytes = stretched(input);
  check_filter(bytes);

  // What libvterm draws of other text, such as a combining mark, can depend on where a write ends.
  const bool ascii =
      std::ranges::all_of(bytes, [](char byte) { return (byte & 0x80) == 0 || byte == '\xfd'; });
  Emulator whole({12, 4}), split({12, 4});
  for (std::string_view rest = bytes;;) {
    const auto output = rest.substr(0, rest.find('\xfd'));
    require(feed_and_snapshot(whole, {output}) == feed_and_snapshot(split, pieces(output)) || !ascii,
            "the screen does not depend on where reads end");
    rest.remove_prefix(output.size());
    if (rest.size() < 3) break;
    for (Emulator* screen : {&whole, &split}) screen->resize({rest[1] & 15, rest[2] & 7});
    rest.remove_prefix(3);
  }
  whole.feed(whole.modes().undo());
  require(whole.modes().undo().empty(), "the program's modes can be undone");
}

}  // namespace tabq::fuzz
