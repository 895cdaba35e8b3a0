#include "text_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstring>

#include "args.hpp"
#include "base/os/fd.hpp"
#include "base/text/fail.hpp"
#include "output.hpp"

namespace tabq::cli {
namespace {

constexpr std::size_t max_bytes = std::size_t{256} << 20;
constexpr std::size_t part_bytes = 65536;
constexpr std::size_t max_lines = 5'000'000;
constexpr std::string_view bom = "\xEF\xBB\xBF";

std::string name_of(const std::string& path) { return path == "-" ? "standard input" : printable(path); }

/// Reads to the end, or to a NUL byte, so that an endless device such as /dev/zero is refused at once.
std::string read_path(const std::string& path) {
  const Fd file = path == "-" ? Fd(dup(STDIN_FILENO)) : Fd::try_open(path, O_RDONLY);
  for (std::string bytes;;) {
    const auto part = file ? read_all(file.get(), part_bytes) : std::nullopt;
    if (!part) fail_errno("read", name_of(path), Code::invalid);
    bytes += *part;
    if (bytes.size() > max_bytes)
      refuse(fmt::format("{} is over the limit of {} MiB", name_of(path), max_bytes >> 20));
    if (part->size() < part_bytes || part->find('\0') != std::string::npos) return bytes;
  }
}

bool is_utf16(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return true;
  return bytes.size() >= 4 && (bytes[0] == 0) != (bytes[1] == 0) && (bytes[2] == 0) != (bytes[3] == 0);
}

}  // namespace

TextFile::TextFile(const std::string& path, const std::optional<std::string>& name)
    : name_(name_of(name.value_or(path))), text_(read_path(path)) {
  if (is_utf16(text_)) refuse(name_ + " is UTF-16; save it as UTF-8");
  index_lines();
}

TextFile::TextFile(const TextFile& other, std::string text) : name_(other.name_), text_(std::move(text)) {
  index_lines();
}

void TextFile::index_lines() {
  if (!text_.empty() && !text_.ends_with('\n') && !text_.ends_with('\r')) text_ += '\n';
  starts_ = {0};
  for (std::string_view rest = text_; !rest.empty();) {
    // Files that were joined with cat have a BOM at the start of each.
    if (rest.starts_with(bom)) rest.remove_prefix(bom.size());
    const std::size_t size =
        std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }) - rest.begin();
    char* const to = &text_[starts_.back()];
    const char* const from = rest.data();
    rest.remove_prefix(size + (rest.substr(size).starts_with("\r\n") ? 2 : 1));
    std::memmove(to, from, size);
    to[size] = '\n';
    starts_.push_back(starts_.back() + size + 1);
    if (lines() > max_lines) refuse(fmt::format("{} is over the limit of {} lines", name_, max_lines));
  }
  text_.resize(starts_.back());
  if (const auto nul = text_.find('\0'); nul != std::string::npos) {
    fail(line_at(nul), "it has a NUL byte, so this is not a text file");
  }
}

std::string_view TextFile::text(Range range) const {
  const std::size_t start = starts_.at(range.first - 1);
  return text().substr(start, starts_.at(range.last) - 1 - start);
}

std::size_t TextFile::line_at(std::size_t offset) const {
  return std::min<std::size_t>(std::ranges::upper_bound(starts_, offset) - starts_.begin(), lines());
}

std::string_view TextFile::first_text_line() const {
  const auto all = trimmed(text_);
  return trimmed(all.substr(0, all.find('\n')));
}

void TextFile::fail(std::size_t line, const std::string& problem) const {
  refuse(fmt::format("{}, line {}: {}", name_, line, problem));
}

std::string_view trimmed(std::string_view text, std::string_view marks) {
  text = text.substr(0, text.find_last_not_of(marks) + 1);
  return text.substr(std::min(text.find_first_not_of(marks), text.size()));
}

bool is_blank(std::string_view text) {
  for (text = trimmed(text); text.starts_with(no_break_space);)
    text = trimmed(text.substr(no_break_space.size()));
  return text.empty();
}

std::string normalize_key(std::string_view key) {
  std::string plain(trimmed(key));
  for (char& c : plain) c = c == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return plain;
}

}  // namespace tabq::cli
