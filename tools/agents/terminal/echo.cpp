#include "echo.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cctype>
#include <utility>

#include "paste.hpp"
#include "tools/agents/terminal/outcome/prompt_match.hpp"
#include "tools/agents/terminal/screen_rules/screen_text.hpp"

namespace tabq::agents {
namespace {

constexpr std::size_t tail_letters = 24;
/// Enough for that many letters with their marks, and a bound on the work for a long line.
constexpr std::size_t tail_bytes = 1024;
constexpr char32_t zero_width_joiner = 0x200d;

std::u32string code_points(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char32_t>(text.data(), text.data() + text.size());
}

const utf8proc_property_t& properties(char32_t code) {
  return *utf8proc_get_property(static_cast<utf8proc_int32_t>(code));
}

/// It takes no cell of its own, or none that a screen keeps.
bool is_modifier(char32_t code) {
  const auto category = properties(code).category;
  return (category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME) ||
         (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CF) ||
         (code >= 0x1f3fb && code <= 0x1f3ff);
}

bool is_uneven(char32_t code) {
  if (code < 0x80) return false;
  const auto category = properties(code).category;
  // From Hebrew to the end of the South and South-East Asian scripts.
  return (code >= 0x590 && code < 0x1d00) || is_modifier(code) || category == UTF8PROC_CATEGORY_SO ||
         category == UTF8PROC_CATEGORY_CN || category == UTF8PROC_CATEGORY_CO;
}

bool is_right_to_left(char32_t code) {
  return properties(code).bidi_class == UTF8PROC_BIDI_CLASS_R ||
         properties(code).bidi_class == UTF8PROC_BIDI_CLASS_AL;
}

/// What is left of a text however it is wrapped, indented or normalised. Of a joined emoji a screen keeps the
/// first, and zsh shows a modifier as its code, such as <0301>.
std::u32string letters_of(std::string_view text) {
  const auto codes = code_points(decomposed(text));
  const auto is_hex = [](char32_t code) { return code < 0x80 && std::isxdigit(static_cast<int>(code)) != 0; };
  std::u32string kept;
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const auto next = std::u32string_view(codes).substr(i, 6);
    if (next.size() == 6 && next[0] == '<' && next[5] == '>' &&
        std::ranges::all_of(next.substr(1, 4), is_hex)) {
      i += 5;
    } else if (!is_modifier(codes[i]) && (i == 0 || codes[i - 1] != zero_width_joiner || codes[i] < 0x2190)) {
      kept += codes[i];
    }
  }
  return kept;
}

/// The end of the last line that is not blank.
std::string_view last_line_of(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  text.remove_prefix(text.rfind('\n') + 1);
  text.remove_prefix(std::max(text.size(), tail_bytes) - tail_bytes);
  while (!text.empty() && (text[0] & 0xc0) == 0x80) text.remove_prefix(1);
  return text;
}

/// The fewest edits that turn some part of `seen` into `wanted`, by Sellers's algorithm.
std::size_t edits_to_find(const std::u32string& wanted, const std::u32string& seen) {
  std::vector<std::size_t> edits(wanted.size() + 1);
  for (std::size_t i = 0; i < edits.size(); ++i) edits[i] = i;
  std::size_t fewest = wanted.size();
  for (const char32_t code : seen) {
    for (std::size_t i = 1, diagonal = 0; i < edits.size(); ++i) {
      const auto replaced = std::exchange(diagonal, edits[i]) + (wanted[i - 1] == code ? 0 : 1);
      edits[i] = std::min({replaced, edits[i] + 1, edits[i - 1] + 1});
    }
    fewest = std::min(fewest, edits.back());
  }
  return fewest;
}

bool shows_line(std::string_view line, std::u32string seen, bool uneven) {
  auto tail = letters_of(line);
  tail.erase(0, std::max(tail.size(), tail_letters) - tail_letters);
  if (tail.empty()) return !seen.empty();
  // Such characters draw the box's borders and prompt, unless the text has them too.
  std::erase_if(seen, [&](char32_t code) { return code >= 0x80 && tail.find(code) == tail.npos; });
  if (!uneven) return seen.ends_with(tail);

  // Where the agent and the model disagree on widths, characters land on top of their neighbours.
  const std::size_t allowed = tail.size() / 2;
  const auto spoilt = static_cast<std::size_t>(std::ranges::count_if(code_points(line), is_uneven));
  if (edits_to_find(tail, seen) <= std::min(spoilt, allowed)) return true;
  if (std::ranges::none_of(tail, is_right_to_left)) return false;
  std::ranges::reverse(tail);
  return edits_to_find(tail, seen) <= allowed;
}

/// As readline shows text outside a UTF-8 locale.
std::string in_octal(std::string_view text) {
  std::string escaped;
  for (const unsigned char byte : text) {
    escaped += byte < 0x80 ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:o}", byte);
  }
  return escaped;
}

/// Emoji, combining marks, Indic scripts and right-to-left text have no width that all programs agree on.
bool has_uneven_end(std::string_view text) {
  return std::ranges::any_of(code_points(last_line_of(text)), is_uneven);
}

bool is_beyond_ascii(char32_t code) { return code >= 0x80; }

/// Outside a UTF-8 locale a shell counts bytes as columns. It then wraps too early, and writes the rest of
/// the line over the start of the same row.
bool may_overwrite(const Profile& profile, std::string_view text) {
  return profile.box.find == Profile::Box::Find::mark &&
         std::ranges::any_of(code_points(last_line_of(text)), is_beyond_ascii);
}

}  // namespace

bool needs_whole_row(const Profile& profile, std::string_view text) {
  return has_uneven_end(text) || may_overwrite(profile, text);
}

bool shows_paste(const Profile& profile, std::string_view text, std::string_view shown) {
  const Profile::Paste& paste = profile.paste;
  const auto seen = letters_of(shown);
  const auto has = [&](const std::string& sign) { return seen.find(letters_of(sign)) != seen.npos; };
  if ((!paste.folded.empty() && has(paste.folded)) || std::ranges::any_of(paste.attachments, has))
    return true;
  const auto is_shown = [&](char32_t code) { return is_beyond_ascii(code) && seen.find(code) != seen.npos; };
  if (may_overwrite(profile, text) && std::ranges::any_of(letters_of(last_line_of(text)), is_shown))
    return true;
  // Blank lines at the end push the text out of `shown`.
  const auto blank_end = text.substr(text.find_last_not_of(" \t\r\n") + 1);
  const auto is_text = [](char32_t code) { return properties(code).category != UTF8PROC_CATEGORY_SO; };
  if (contains(blank_end, "\n") && std::ranges::none_of(seen, is_text)) return true;

  for (auto line = last_line_of(text); !line.empty(); line = last_line_of(text)) {
    if (shows_line(line, seen, has_uneven_end(line)) || shows_line(in_octal(line), seen, false)) return true;
    // Claude Code moves an attachment in front of the text, where it may be out of sight.
    if (paste.attachments.empty() || !trimmed(line).starts_with('/')) return false;
    text = text.substr(0, line.data() - text.data());
  }
  return false;
}

}  // namespace tabq::agents
