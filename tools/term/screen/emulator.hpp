/// The screen model: an in-memory terminal that turns a program's output into cells, scrollback and modes,
/// and replies to the program's queries. Does no I/O.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "alternate_text.hpp"
#include "grid.hpp"
#include "tools/term/modes.hpp"
#include "vterm_filter.hpp"

struct VTerm;

namespace tabq::term {

struct Cell {
  std::string text;  ///< A space where nothing is drawn, and empty for the second half of a wide character.
  bool dim = false;
  bool inverse = false;
  std::optional<std::uint32_t> colour;  ///< The foreground, as 0xRRGGBB. Empty for the default.
};

/// Lets an emulator's caller act on each OSC sequence at its place in the output.
class OscHandler {
 public:
  virtual ~OscHandler() = default;

  /// Returns false if the emulator must ignore `token`. Appends any reply for the program to `replies`.
  virtual bool on_osc(const Token& token, std::string& replies) = 0;
  /// Whether the program is known to be a shell. A shell never draws its earlier output again, so the
  /// emulator then moves text to the scrollback when the screen is cleared.
  [[nodiscard]] virtual bool is_shell() const = 0;
};

class Emulator {
 public:
  /// What feed() leaves for its caller to act on.
  struct Effects {
    std::vector<std::string> osc_payloads;  ///< In order, without those that OscHandler::on_osc() rejected.
    std::string replies;                    ///< To be written to the program's input.
  };
  /// Where OSC 133 B said that a shell's input starts, and the prompt to the left of that.
  struct PromptMark {
    Position position;
    std::string prompt;
  };

  /// `handler`, if any, must outlive the emulator.
  explicit Emulator(Size size, OscHandler* handler = nullptr);

  /// Takes in output. With `headless` no real terminal answers the program's queries, so the emulator does.
  Effects feed(std::string_view bytes, bool headless = false);
  void resize(Size size);
  /// Starts the scrollback with the plain lines of an earlier run. Call before the first feed().
  void prepend_scrollback(std::string_view lines) { grid_.scrollback().prepend(lines); }
  /// Moves hidden_lines() to the scrollback, and remembers the alternate screen as it is now. Call this when
  /// that screen shows something worth keeping, such as before new input is submitted.
  void retain_alternate();

  [[nodiscard]] Size size() const { return grid_.size(); }
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const Modes& modes() const { return modes_; }
  [[nodiscard]] const std::string& title() const { return title_; }
  /// Whether the output so far ends inside an escape sequence or a character.
  [[nodiscard]] bool unfinished() const { return tokenizer_.unfinished() || !filter_.partial().empty(); }
  /// Returns the start of the unfinished sequence or character, which a newly attached terminal needs first.
  [[nodiscard]] std::string unfinished_bytes() const {
    return tokenizer_.unfinished() ? tokenizer_.unfinished_bytes() : filter_.partial();
  }
  [[nodiscard]] Position cursor() const;
  /// Empty before the first prompt, and while a command runs.
  [[nodiscard]] const std::optional<PromptMark>& prompt_mark() const { return prompt_mark_; }
  /// Returns remembered lines of the alternate screen that are now neither on screen nor in the scrollback.
  [[nodiscard]] AlternateText::Lines hidden_lines() const { return alternate_.missing_from(grid_.rows()); }
  /// Returns a blank cell for a position outside the screen.
  [[nodiscard]] Cell cell(Position at) const;
  /// Returns a row's text, up to but not including column `end`.
  [[nodiscard]] std::string text(int row, int end = max_size.columns) const;

 private:
  [[nodiscard]] bool is_shell() const { return handler_ != nullptr && handler_->is_shell(); }
  void draw();
  void draw_ascii_runs(std::size_t start);
  void move_cursor(Position at);
  void on_shell_mark(std::string_view mark);
  void on_osc(const Token& token);
  void reply(std::string_view bytes);

  std::unique_ptr<VTerm, void (*)(VTerm*)> vterm_;
  Grid grid_;
  Tokenizer tokenizer_;
  VtermFilter filter_;
  Modes modes_;
  OscHandler* handler_;
  AlternateText alternate_;
  std::optional<PromptMark> prompt_mark_;
  std::uint64_t scrolled_rows_ = 0;  ///< Grid::scrolled_rows() when the prompt mark was last moved.
  std::string title_;
  std::string undrawn_;  ///< Filtered output that libvterm has yet to get.
  Effects effects_;
  bool headless_ = false;
  bool bypass_disabled_ = false;  ///< Once set, draw_ascii_runs() is never used again.
};

}  // namespace tabq::term
