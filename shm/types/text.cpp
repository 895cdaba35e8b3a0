#include "tabq/text.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "base/text/fail.hpp"
#include "base/text/utf8.hpp"

namespace tabq {
namespace {

constexpr std::string_view bom = "\xEF\xBB\xBF";

bool is_blank(std::uint32_t point) {
  return point == ' ' || point == '\t' || point == '\n' || point == 0xA0 || point == 0x3000 ||
         point == 0xFEFF || (point >= 0x2000 && point <= 0x200B);
}

/// Throws if `text` is blank, is not UTF-8 or has a control character. Returns its number of characters.
std::size_t check_characters(std::string_view text, std::string_view what, bool multiline) {
  std::size_t count = 0;
  std::size_t line = 1;
  std::size_t column = 1;
  bool blank = true;
  for (; !text.empty(); ++count, ++column) {
    const auto byte = static_cast<unsigned char>(text.front());
    const std::uint32_t point = take_code_point(text);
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

}  // namespace tabq
