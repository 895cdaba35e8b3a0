/// The terminal that the agent sees: its screen, its modes, and its answers to queries. It does no I/O.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "alternate_text.hpp"
#include "grid.hpp"
#include "screen_filter.hpp"
#include "tools/term/modes.hpp"

struct VTerm;

namespace tabq::term {

struct Cell {
  std::string text;  ///< A space where nothing is drawn, and empty for the second half of a wide character.
  bool dim = false;
  bool inverse = false;
  std::optional<std::uint32_t> colour;  ///< Of its text, as 0xRRGGBB. Empty for the default.
};

/// Lets an emulator's owner act on each OSC sequence at its place in the output.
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
  /// What a piece of output asks of the runner.
  struct Effects {
    std::vector<std::string> osc_payloads;  ///< The payloads of its OSC sequences.
    std::string replies;                    ///< For the agent's input.
  };
  /// Where OSC 133 B said that a shell's input starts, and the prompt that stood left of it.
  struct PromptMark {
    Position place;
    std::string prompt;
  };

  /// `handler`, if any, must outlive the emulator.
  explicit Emulator(Size size, OscHandler* handler = nullptr);
  Emulator(const Emulator&) = delete;
  Emulator& operator=(const Emulator&) = delete;

  /// With `headless` no real terminal answers the program's queries, so the emulator does.
  Effects feed(std::string_view bytes, bool headless = false);
  void resize(Size size);
  /// Retains the plain lines of an earlier run. Call it before any output.
  void prepend_scrollback(std::string_view lines) { grid_.prepend_scrollback(lines); }
  /// Call it between turns. What a full-screen program has painted over since the last call is retained.
  void retain_alternate();

  [[nodiscard]] Size size() const { return grid_.size(); }
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const Modes& modes() const { return modes_; }
  [[nodiscard]] const std::string& title() const { return title_; }
  /// The output so far ends inside an escape sequence or a character.
  [[nodiscard]] bool unfinished() const { return tokenizer_.unfinished() || !partial_.empty(); }
  /// What a terminal that joins now must get, to make sense of the rest of that.
  [[nodiscard]] std::string unfinished_bytes() const { return partial_ + tokenizer_.unfinished_bytes(); }
  [[nodiscard]] Position cursor() const;
  [[nodiscard]] const std::optional<PromptMark>& prompt_mark() const { return mark_; }
  /// Lines that the alternate screen had, and that neither a screen nor the scrollback has now.
  [[nodiscard]] AlternateText::Lines hidden_lines() const { return alternate_.missing_from(grid_.rows()); }
  /// Blank outside the screen.
  [[nodiscard]] Cell cell(Position place) const;
  /// A row's text, left of column `end`.
  [[nodiscard]] std::string text(int row, int end = max_size.columns) const;

 private:
  [[nodiscard]] bool is_shell() const { return handler_ != nullptr && handler_->is_shell(); }
  void draw();
  void draw_runs(std::size_t start);
  void follow_mark();
  void before_erasing();
  void after_alternate();
  void place_cursor(Position place);
  void on_shell_mark(std::string_view mark);
  void command(const Token& token);
  void answer(std::string_view bytes);

  std::unique_ptr<VTerm, void (*)(VTerm*)> vterm_;
  Grid grid_;
  Tokenizer tokenizer_;
  ScreenFilter filter_;
  Modes modes_;
  OscHandler* handler_;
  AlternateText alternate_;
  std::optional<PromptMark> mark_;
  std::uint64_t scrolled_ = 0;  ///< The grid's count when the mark last followed it.
  std::string title_;
  std::string partial_;
  std::string undrawn_;
  Effects effects_;
  bool headless_ = false;
  bool unusual_ = false;  ///< From here on libvterm gets every character.
};

}  // namespace tabq::term
