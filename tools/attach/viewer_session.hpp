/// Decides what one viewer is shown of a program, and where that viewer's keys go. A session is either:
/// - direct: the viewer gets the program's own bytes;
/// - painted: the viewer has `tabq compose` open or the wrong size, and gets rows drawn from the emulator;
/// - behind: the viewer reads too slowly, and gets nothing until it has caught up and is redrawn.
#pragma once

#include <deque>

#include "composer.hpp"
#include "tools/term/keys.hpp"
#include "tools/term/screen/redraw.hpp"
#include "tools/term/terminal.hpp"

namespace tabq::attach {

/// The program that viewers see and type into.
class ViewedProgram {
 public:
  virtual ~ViewedProgram() = default;

  [[nodiscard]] virtual const term::Emulator& screen() const = 0;
  virtual void on_keys(const std::vector<term::Key>& keys, Instant now) = 0;
  /// Returns the text of the `verdict` frame: how the runner classifies the screen, and why.
  [[nodiscard]] virtual std::string explain_screen() const = 0;
};

/// What the viewers of one program share.
struct ViewerContext {
  ViewedProgram& program;
  std::string tab;
  std::string compose_key = "off";  ///< The Key::name that opens the composer.
};

class ViewerSession {
 public:
  /// How many bytes may wait for a viewer before it misses output.
  static constexpr std::size_t max_backlog = std::size_t{1} << 20;

  struct Options {
    std::optional<term::Size> size;
    bool may_type = false;  ///< The viewer may type.
    bool fixed = false;     ///< The viewer cannot be resized to match the program's screen.
    bool local = false;     ///< The runner's own terminal, which has seen all output and answers queries.
  };

  ViewerSession(ViewerContext& context, term::Viewer& viewer, Options given);

  /// Call before the output is fed to the program's emulator.
  void on_output(std::string_view output);
  /// Call before the emulator is resized.
  void before_resize(term::Size size);
  void notify(const std::string& notice);
  void on_input(std::string_view bytes, Instant now);
  /// Call when the viewer leaves, so that the program does not wait for ever for the end of a paste.
  void end_open_paste(Instant now);

  void watch(Poller& poller) const;
  void serve(const Poller& poller, Instant now);
  /// Brings the viewer up to date. Call after any of the above, and again at the returned time.
  Instant refresh(Instant now);
  /// Closes the composer, and leaves the viewer with the program's screen and modes.
  void finish();

  [[nodiscard]] bool direct() const { return !resume_point_; }

  Options options;

 private:
  /// What is needed to make a session direct again. Saved when the session stops being direct.
  struct ResumePoint {
    std::string undo;  ///< Resets the modes that the viewer was left with.
    term::Scrollback::Offset scrollback_seen = 0;
    /// The output that the viewer missed. Reset if too long or after a resize, which forces a redraw.
    std::optional<std::string> missed;
    /// The viewer's screen may still show lines from before the program started, which the emulator lacks.
    bool has_earlier_lines = false;
  };

  [[nodiscard]] const term::Emulator& screen() const { return context_.program.screen(); }
  [[nodiscard]] term::Size window() const {
    return options.fixed && options.size ? *options.size : screen().size();
  }
  void route_keys(std::vector<term::Key> keys, Instant now);
  void leave_direct();
  void resume_direct();
  void update_size();
  Instant paint(Instant now);

  ViewerContext& context_;
  term::Viewer& viewer_;
  term::KeyDecoder decoder_;
  Instant flush_at_ = no_deadline;
  std::optional<Composer> composer_;
  std::optional<ResumePoint> resume_point_;
  std::optional<term::Painter> painter_;
  bool changed_ = false;  ///< The screen has changed since the last paint.
  bool redrawn_ = false;  ///< The viewer's screen has been redrawn from the emulator at least once.
  Instant paint_at_;
  term::Size sent_size_{0, 0};
  term::Size window_{0, 0};
  std::deque<std::string> notices_;
};

}  // namespace tabq::attach
