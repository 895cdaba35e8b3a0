#include "vterm_filter.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <utility>

#include "base/unicode/width.hpp"

namespace tabq::term {
namespace {

namespace utf = boost::locale::utf;

constexpr std::size_t max_parameters = 15;
constexpr int max_count = 2100;  // Above every screen size and every mode that libvterm knows.

std::string parameters(const Csi& csi, std::size_t first, std::size_t count) {
  std::string joined;
  for (std::size_t i = first; i < std::min(first + count, csi.parameters.size()); ++i) {
    if (i > first) joined += ';';
    if (csi.number(i, -1) >= 0) joined += std::to_string(std::min(csi.number(i), max_count));
  }
  return joined;
}

/// Rewrites SGR as one sequence for each attribute. The 2 in a colour such as 38;2;r;g;b does not mean dim.
void rewrite_sgr(const Csi& csi, std::string& out) {
  for (std::size_t i = 0, count = 1; i < csi.parameters.size(); i += count) {
    const int code = csi.number(i);
    const bool colour = code == 38 || code == 48 || code == 58;
    const bool joined = csi.parameters[i].find(':') != std::string_view::npos;
    count = !colour || joined ? 1 : csi.number(i + 1) == 2 ? 5 : 3;
    if (joined || code == 58 || (code >= 10 && code <= 19) || i + count > csi.parameters.size()) continue;
    out += "\x1b[";
    out += code == 2 ? std::to_string(10 + dim_font) : code == 22 ? "22;10" : parameters(csi, i, count);
    out += 'm';
  }
}

/// Whether `code` is part of the emoji `last`, and so takes no columns of its own in a program's layout.
bool joins_emoji(std::string_view last, char32_t code, bool after_joiner) {
  return (after_joiner && code >= 0x2190) || (is_skin_tone(code) && last.size() >= 3);
}

}  // namespace

void VtermFilter::feed(const Token& token, std::string& out) {
  if (token.kind == Token::Kind::text) return feed_text(token.bytes, out);
  partial_.clear();
  if (token.kind == Token::Kind::csi) feed_csi(Csi(token.bytes), out);
  const char last = token.bytes.back();
  if (token.kind == Token::Kind::escape && token.bytes.size() <= 3 && last >= '0' && last <= '~' &&
      token.bytes[1] != '#') {
    out += token.bytes;
    // A cursor saved before a resize may lie outside the screen. This no-op CSI makes libvterm clamp it.
    if (last == '8') out += "\x1b[?0l";
  }
}

void VtermFilter::feed_text(std::string_view bytes, std::string& out) {
  const auto whole = std::exchange(partial_, {}).append(bytes);
  for (auto next = whole.begin(); next != whole.end();) {
    const auto start = next;
    next = std::find_if(next, whole.end(), [](char byte) { return byte < ' ' || byte > '~'; });
    if (next != start) {
      out.append(&*start, next - start);
      last_ = next[-1];
      after_joiner_ = false;
      continue;
    }
    const auto code = utf::utf_traits<char>::decode(next, whole.end());
    if (code == utf::incomplete) {
      partial_.assign(start, whole.end());
      return;
    }
    if (code == utf::illegal) {
      out += "\ufffd";
      next = start + 1;
    } else if (code < ' ') {
      out += *start;
    } else if (joins_emoji(last_, code, std::exchange(after_joiner_, code == zero_width_joiner))) {
      continue;
    } else if (code < 0x7f || code > 0x9f) {
      out += last_.assign(&*start, next - start);
    }
  }
}

void VtermFilter::feed_csi(const Csi& csi, std::string& out) const {
  const bool plain = csi.leader == 0 && csi.intermediates.empty();
  if (plain && csi.command == 'm') return rewrite_sgr(csi, out);
  if (plain && csi.command == 'b') {
    for (int i = std::min(csi.number(0, 1), max_count); i > 0; --i) out += last_;
    return;
  }
  const bool mode = csi.leader == '?' &&
                    std::string_view("hlnp").find(csi.command) != std::string_view::npos &&
                    (csi.intermediates.empty() || csi.intermediates == "$");
  if (!plain && !mode && !(csi.leader == '>' && csi.command == 'c' && csi.intermediates.empty())) return;
  out += "\x1b[";
  if (csi.leader != 0) out += csi.leader;
  out.append(parameters(csi, 0, max_parameters)).append(csi.intermediates) += csi.command;
}

}  // namespace tabq::term
