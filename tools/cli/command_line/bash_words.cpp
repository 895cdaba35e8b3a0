#include "bash_words.hpp"

#include <algorithm>
#include <cctype>

namespace tabq::cli {
namespace {

bool among(std::string_view bytes, char byte) { return bytes.find(byte) != std::string_view::npos; }

constexpr std::string_view special_in_quotes = "\"$`\\";

}  // namespace

BashLine::BashLine(std::string_view line, std::string_view tail) {
  bool in_word = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char byte = line[i];
    const bool blank = quote_ == 0 && among(" \t\n", byte);
    if (blank) {
      if (in_word) words_.emplace_back();
    } else if (byte == '\\' && i + 1 == line.size() && quote_ != '\'') {
      break;
    } else if (byte == '\\' && (quote_ == 0 || (quote_ == '"' && among(special_in_quotes, line[i + 1])))) {
      words_.back() += line[++i];
    } else if (quote_ == 0 ? among("'\"", byte) : byte == quote_) {
      quote_ = quote_ == 0 ? byte : '\0';
    } else {
      words_.back() += byte;
    }
    in_word = !blank;
    if (i + tail.size() < line.size()) kept_ = words_.back().size();
  }
}

std::string BashLine::reply(std::string_view word) const {
  std::string quoted;
  for (const char byte : word.substr(std::min(kept_, word.size()))) {
    const auto code = static_cast<unsigned char>(byte);
    const bool plain = code > 0x7f || std::isalnum(code) != 0 || among("-_./+", byte);
    if (quote_ != 0 && byte == (quote_ == '"' ? '!' : '\'')) {
      quoted += {quote_, '\\', byte, quote_};
    } else if (quote_ == 0 ? !plain : quote_ == '"' && among(special_in_quotes, byte)) {
      quoted += {'\\', byte};
    } else {
      quoted += byte;
    }
  }
  // readline adds the closing quote, unless the completion already ends with that character.
  if (quote_ != 0 && quoted.ends_with(quote_)) quoted += quote_;
  return quoted;
}

}  // namespace tabq::cli
