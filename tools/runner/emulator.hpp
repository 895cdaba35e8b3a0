/// The terminal that the agent sees: its screen, its modes, and its answers to queries. It does no I/O.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "grid.hpp"
#include "modes.hpp"
#include "screen_filter.hpp"

struct VTerm;

namespace tabq::runner {

struct Cell {
  std::string text;  ///< A space where nothing is drawn, and empty for the second half of a wide character.
  bool dim = false;
  bool inverse = false;
  std::optional<std::uint32_t> colour;  ///< Of its text, as 0xRRGGBB. Empty for the default.
};

class Emulator {
 public:
  /// What a piece of output asks of the runner.
  struct Effects {
    std::vector<std::string> commands;  ///< The payloads of its OSC sequences.
    std::string answers;                ///< For the agent's input.
  };
  /// Where OSC 133 B said that a shell's input starts, and the prompt that stood left of it.
  struct Mark {
    Place place;
    std::string prompt;
  };

  explicit Emulator(Size size);
  Emulator(const Emulator&) = delete;
  Emulator& operator=(const Emulator&) = delete;

  /// It always answers the OSC 7501 query. With `headless` there is no real terminal to answer the others.
  Effects feed(std::string_view bytes, bool headless = false);
  void resize(Size size);

  [[nodiscard]] Size size() const { return grid_.size(); }
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const Modes& modes() const { return modes_; }
  [[nodiscard]] const std::string& title() const { return title_; }
  /// The output so far ends inside an escape sequence or a character.
  [[nodiscard]] bool unfinished() const { return tokenizer_.unfinished() || !partial_.empty(); }
  /// What a terminal that joins now must get, to make sense of the rest of that.
  [[nodiscard]] std::string unfinished_bytes() const { return partial_ + tokenizer_.unfinished_bytes(); }
  [[nodiscard]] Place cursor() const;
  [[nodiscard]] const std::optional<Mark>& mark() const { return mark_; }
  /// Blank outside the screen.
  [[nodiscard]] Cell cell(Place place) const;
  /// A row's text, left of column `end`.
  [[nodiscard]] std::string text(int row, int end = max_size.columns) const;

 private:
  void draw();
  void draw_runs(std::size_t start);
  void follow_mark();
  void command(const Token& token);
  void answer(std::string_view bytes);

  std::unique_ptr<VTerm, void (*)(VTerm*)> vterm_;
  Grid grid_;
  Tokenizer tokenizer_;
  ScreenFilter filter_;
  Modes modes_;
  std::optional<Mark> mark_;
  std::uint64_t scrolled_ = 0;  ///< The grid's count when the mark last followed it.
  std::string title_;
  std::string partial_;
  std::string undrawn_;
  Effects effects_;
  bool headless_ = false;
  bool unusual_ = false;  ///< From here on libvterm gets every character.
};

}  // namespace tabq::runner
