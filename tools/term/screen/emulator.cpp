#include "emulator.hpp"

#include <fmt/format.h>
#include <vterm.h>

#include <algorithm>
#include <utility>

#include "redraw.hpp"

namespace tabq::term {
namespace {

constexpr std::size_t min_ascii_run = 12;

/// Whether the token selects a character set, insert mode or side margins, which draw_ascii_runs() ignores.
bool changes_text_placement(const Token& token) {
  if (token.kind == Token::Kind::escape) return token.bytes.size() == 3 && token.bytes[2] != 'B';
  if (token.kind != Token::Kind::csi || token.bytes.back() != 'h') return false;
  const Csi csi(token.bytes);
  for (std::size_t i = 0; i < csi.parameters.size(); ++i) {
    if (csi.number(i) == (csi.leader == '?' ? 69 : 4)) return true;
  }
  return false;
}

VTerm* make_vterm(Size size) {
  VTerm* vterm = vterm_new(size.rows, size.columns);
  vterm_set_utf8(vterm, 1);
  return vterm;
}

std::optional<std::uint32_t> rgb(VTerm* vterm, const Colour& colour) {
  if (colour.kind == Colour::Kind::standard) return {};
  VTermColor found;
  vterm_color_rgb(&found, colour.value[0], colour.value[1], colour.value[2]);
  if (colour.kind == Colour::Kind::indexed) {
    vterm_state_get_palette_color(vterm_obtain_state(vterm), colour.value[0], &found);
  }
  return found.rgb.red << 16 | found.rgb.green << 8 | found.rgb.blue;
}

}  // namespace

Emulator::Emulator(Size size, OscHandler* handler)
    : vterm_(make_vterm(clamp_size(size)), vterm_free),
      grid_(vterm_obtain_state(vterm_.get()), clamp_size(size)),
      handler_(handler) {
  vterm_output_set_callback(
      vterm_.get(),
      [](const char* bytes, std::size_t count, void* self) {
        static_cast<Emulator*>(self)->reply({bytes, count});
      },
      this);
}

Emulator::Effects Emulator::feed(std::string_view bytes, bool headless) {
  headless_ = headless;
  tokenizer_.feed(bytes, [this](const Token& token) {
    const bool was_alternate = modes_.alternate_screen();
    modes_.feed(token);
    const bool leaves_alternate = was_alternate && !modes_.alternate_screen();
    if (token.bytes == "\x1b[2J" && is_shell()) {
      // The screen has the output of earlier commands, which `tabq tail` must still show after `clear`.
      draw();
      if (!grid_.on_alternate()) grid_.move_screen_to_scrollback();
    }
    const std::size_t start = undrawn_.size();
    filter_.feed(token, undrawn_);
    bypass_disabled_ = bypass_disabled_ || changes_text_placement(token);
    if (token.kind == Token::Kind::text && !bypass_disabled_) draw_ascii_runs(start);
    if (token.kind == Token::Kind::osc) {
      draw();
      on_osc(token);
    } else if (token.bytes == "\x1b[>q" || token.bytes == "\x1b[>0q") {
      draw();
      reply("\x1bP>|tabq\x1b\\");
    } else if (token.bytes == "\x1b[18t") {
      draw();
      reply(fmt::format("\x1b[8;{};{}t", size().rows, size().columns));
    } else if (token.bytes == "\x1b[3J") {
      draw();
      // Other programs erase the scrollback and then print it all again. A shell does not, so keep its text.
      if (!is_shell()) grid_.scrollback().clear();
    } else if (leaves_alternate) {
      draw();
      // A full-screen program leaves the alternate screen as it exits, so this may be its last output.
      if (!is_shell()) alternate_.remember(grid_.alternate_rows());
      if (const auto moved = grid_.take_moved_cursor()) move_cursor(*moved);
    } else if (undrawn_.size() > Tokenizer::max_sequence) {
      draw();
    }
  });
  draw();
  return std::exchange(effects_, {});
}

void Emulator::draw() {
  vterm_input_write(vterm_.get(), undrawn_.data(), undrawn_.size());
  undrawn_.clear();
  // The prompt mark scrolls with its row, and stops just above the screen.
  const auto up = grid_.scrolled_rows() - std::exchange(scrolled_rows_, grid_.scrolled_rows());
  if (!prompt_mark_) return;
  int& row = prompt_mark_->position.row;
  row -= static_cast<int>(std::min<std::uint64_t>(up, row + 1));
}

/// A fast path for long runs of ASCII in `undrawn_`, from `start` on. Most output is such runs, and libvterm
/// is slow at them. So the middle of a run is written straight to the grid, and libvterm gets a cursor move
/// in its place. libvterm still gets both ends, which may wrap or take a combining mark.
void Emulator::draw_ascii_runs(std::size_t start) {
  const std::string_view bytes = undrawn_;
  std::size_t drawn = 0;
  for (std::size_t end = start; start + min_ascii_run <= bytes.size();) {
    for (end = std::max(end, start); end < bytes.size() && bytes[end] >= ' ' && bytes[end] <= '~';) ++end;
    if (end - start < min_ascii_run) {
      start = end + 1;
      continue;
    }
    vterm_input_write(vterm_.get(), &bytes[drawn], ++start - drawn);
    const Position at = cursor();
    const int count = std::min(static_cast<int>(end - start) - 1, size().columns - 1 - at.column);
    if (count > 0 && at.row >= 0 && at.row < size().rows && at.column >= 0) {
      grid_.write(at, bytes.substr(start, count));
      const auto jump = "\x1b[" + std::to_string(count) + 'C';
      vterm_input_write(vterm_.get(), jump.data(), jump.size());
      start += count;
    }
    drawn = start;
  }
  undrawn_.erase(0, drawn);
}

void Emulator::retain_alternate() {
  for (const auto& line : hidden_lines()) grid_.scrollback().push_line(line);
  alternate_.clear();
  if (grid_.on_alternate()) alternate_.remember(grid_.rows());
}

void Emulator::move_cursor(Position at) {
  undrawn_ += move_to(at);
  draw();
}

void Emulator::reply(std::string_view bytes) {
  if (headless_) effects_.replies += bytes;
}

void Emulator::on_osc(const Token& token) {
  const auto payload = token.payload();
  if (handler_ != nullptr && !handler_->on_osc(token, effects_.replies)) return;
  effects_.osc_payloads.emplace_back(payload);
  if (payload.starts_with("133;")) on_shell_mark(payload.substr(4));
  if (payload.starts_with("0;") || payload.starts_with("2;")) title_ = payload.substr(2);
  if (payload == "10;?") reply("\x1b]10;rgb:ffff/ffff/ffff\x1b\\");
  if (payload == "11;?") reply("\x1b]11;rgb:0000/0000/0000\x1b\\");
}

void Emulator::on_shell_mark(std::string_view mark) {
  if (mark.starts_with('B')) prompt_mark_ = {cursor(), text(cursor().row, cursor().column)};
  if (mark.starts_with('C') || mark.starts_with('D')) prompt_mark_.reset();
  // A command that was killed inside a synchronized update (mode 2026) never ends it, so end it here.
  if (mark.starts_with('D') && is_shell()) modes_.feed({Token::Kind::csi, "\x1b[?2026l"});
}

void Emulator::resize(Size size) {
  size = clamp_size(size);
  const bool shrinks = size.columns < this->size().columns || size.rows < this->size().rows;
  if (shrinks && grid_.on_alternate()) alternate_.remember(grid_.rows());
  const Position moved = grid_.resize(size, cursor());
  vterm_set_size(vterm_.get(), size.rows, size.columns);
  // A real terminal resets its margins on a resize, but libvterm would keep some that no longer fit.
  modes_.feed({Token::Kind::csi, "\x1b[r"});
  undrawn_ = "\x1b[s\x1b[r";
  move_cursor(moved);
}

Position Emulator::cursor() const {
  VTermPos at;
  vterm_state_get_cursorpos(vterm_obtain_state(vterm_.get()), &at);
  return {at.row, at.col};
}

Cell Emulator::cell(Position at) const {
  if (at.row < 0 || at.row >= size().rows) return {" "};
  const Glyph glyph = grid_.rows()[at.row].at(at.column);
  return {std::string(glyph.text()), glyph.pen.has(Pen::dim), glyph.pen.has(Pen::inverse),
          rgb(vterm_.get(), glyph.pen.foreground)};
}

std::string Emulator::text(int row, int end) const {
  end = std::min(end, size().columns);
  return row >= 0 && row < size().rows ? grid_.rows()[row].text(end) : Row().text(end);
}

}  // namespace tabq::term
