#include "tabq/text.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/nowide/utf/utf.hpp>

#include "fail.hpp"

namespace tabq {
namespace {

namespace utf = boost::nowide::utf;
using utf::code_point;

constexpr code_point not_utf8 = utf::illegal;
constexpr std::string_view bom = "\xEF\xBB\xBF";

/// Takes one character off `text`, or one byte if it is not UTF-8.
code_point take(std::string_view& text) {
  const char* at = text.data();
  const code_point point = utf::utf_traits<char>::decode(at, text.data() + text.size());
  const bool valid = point != utf::illegal && point != utf::incomplete;
  text.remove_prefix(valid ? static_cast<std::size_t>(at - text.data()) : 1);
  return valid ? point : not_utf8;
}

bool is_control(code_point point) { return point < 0x20 || (point >= 0x7F && point <= 0x9F); }

bool is_direction_override(code_point point) {
  return (point >= 0x202A && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
}

bool is_blank(code_point point) {
  return point == ' ' || point == '\t' || point == '\n' || point == 0xA0 || point == 0x3000 ||
         point == 0xFEFF || (point >= 0x2000 && point <= 0x200B);
}

/// Returns the number of characters.
std::size_t check_characters(std::string_view text, std::string_view what, bool multiline) {
  std::size_t count = 0;
  std::size_t line = 1;
  std::size_t column = 1;
  bool blank = true;
  for (; !text.empty(); ++count, ++column) {
    const auto byte = static_cast<unsigned char>(text.front());
    const code_point point = take(text);
    if (point == not_utf8) {
      fail(Code::invalid, "the {} is not valid UTF-8: byte 0x{:02X} at line {}, column {}", what, byte, line,
           column);
    }
    if (is_control(point) && !(multiline && (point == '\n' || point == '\t'))) {
      fail(Code::invalid, "the {} has a control character, U+{:04X}, at line {}, column {}", what, point,
           line, column);
    }
    blank = blank && is_blank(point);
    if (point == '\n') {
      ++line;
      column = 0;
    }
  }
  if (blank) fail(Code::invalid, "the {} is blank", what);
  return count;
}

void check_prompt_size(std::size_t size) {
  if (size <= limits::prompt_bytes) return;
  fail(Code::invalid, "the prompt is over the limit of 1 MiB ({} bytes); put it in a file and name that",
       grouped(limits::prompt_bytes));
}

}  // namespace

Result<std::string> clean_prompt(std::string_view text) {
  return attempt([&] {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
      fail(Code::invalid, "the prompt is UTF-16, not UTF-8; save it as UTF-8");
    }
    if (text.starts_with(bom)) text.remove_prefix(bom.size());
    std::string clean;
    clean.reserve(text.size());
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (text[i] == '\n' && i > 0 && text[i - 1] == '\r') continue;
      clean += text[i] == '\r' ? '\n' : text[i];
    }
    clean.erase(clean.find_last_not_of(" \t\n") + 1);
    const std::size_t start = std::min(clean.find_first_not_of(" \t\n"), clean.size());
    check_prompt_size(clean.size() - start);
    check_characters(clean, "prompt", true);
    return clean.erase(0, start);
  });
}

Result<> check_prompt(std::string_view text) {
  return attempt([&] {
    check_prompt_size(text.size());
    check_characters(text, "prompt", true);
  });
}

bool looks_like_command(std::string_view text) {
  return text.substr(0, text.find_first_of(" \t\n")).rfind('/') == 0;
}

std::string hint(std::string_view verb, std::string_view tab, std::string_view rest) {
  std::string word = printable(tab);
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.' || c == '/';
  };
  if (!std::ranges::all_of(word, is_plain)) word = "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
  // A backtick would end the command for whatever shows it as code.
  boost::replace_all(word, "`", R"sh('"$(printf '\140')"')sh");
  return fmt::format("`tabq {} {}{}{}{}`", verb, tab.starts_with('-') ? "--tab=" : "-t ", word,
                     rest.empty() ? "" : " ", rest);
}

Result<> check_name(std::string_view name) {
  return attempt([&] {
    const std::size_t count = check_characters(name, "tab name", false);
    if (count <= limits::name_chars) return;
    fail(Code::invalid, "the tab name has {} characters; the limit is {}", count, limits::name_chars);
  });
}

std::string printable(std::string_view bytes, bool keep_lines) {
  std::string shown;
  shown.reserve(bytes.size());
  while (!bytes.empty()) {
    const std::string_view before = bytes;
    const code_point point = take(bytes);
    if (point == '\n') {
      shown += keep_lines ? "\n" : "\\n";
    } else if (point == '\t') {
      shown += keep_lines ? "\t" : "\\t";
    } else if (point == not_utf8 || (is_control(point) && point < 0x80)) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(before.front()));
    } else if (is_control(point) || is_direction_override(point)) {
      shown += fmt::format("\\u{:04x}", point);
    } else {
      shown += before.substr(0, before.size() - bytes.size());
    }
  }
  return shown;
}

}  // namespace tabq
