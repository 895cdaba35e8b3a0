/// One viewer's view of the agent, and that viewer's keys.
///
/// A seat is *direct*, and gets the agent's own bytes; or *painted* from the model, while it has the composer
/// open or the wrong size; or *behind*, and gets nothing until it is redrawn.
#pragma once

#include <deque>

#include "composer.hpp"
#include "tools/term/keys.hpp"
#include "tools/term/screen/painter.hpp"
#include "tools/term/viewer.hpp"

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
  /// A viewer may be this far behind before it misses output.
  static constexpr std::size_t max_backlog = std::size_t{1} << 20;

  struct Terms {
    std::optional<term::Size> size;
    bool controls = false;
    bool fixed = false;  ///< It cannot take the agent's size.
    bool local = false;  ///< It has seen all the output, and answers the agent's queries.
  };

  ViewerSession(ViewerContext& context, term::Viewer& viewer, Terms given);

  /// Call it before the screen takes the output in.
  void show(std::string_view output);
  /// Call it before the screen takes this size.
  void before_resize(term::Size size);
  void notify(const std::string& notice);
  void type(std::string_view bytes, Instant now);
  /// Ends a paste that the viewer broke off by leaving.
  void abandon(Instant now);

  void watch(Poller& poller) const;
  void serve(const Poller& poller, Instant now);
  /// Brings the viewer up to date. Call it after any of the above, and again at the time that it returns.
  Instant refresh(Instant now);
  /// Closes the composer, and leaves the viewer with the agent's screen and modes.
  void settle();

  [[nodiscard]] bool direct() const { return !parting_; }

  Terms terms;

 private:
  /// How things stood when the viewer stopped getting the agent's bytes.
  struct Parting {
    std::string undo;  ///< Still to be shown, to get back to the default modes.
    term::Scrollback::Offset seen = 0;
    /// What restores the viewer byte for byte, until there is too much of it or a size changes.
    std::optional<std::string> missed;
    /// The viewer's screen may still have lines from before the agent started, which the model lacks.
    bool has_own_lines = false;
  };

  [[nodiscard]] const term::Emulator& screen() const { return context_.program.screen(); }
  [[nodiscard]] term::Size window() const {
    return terms.fixed && terms.size ? *terms.size : screen().size();
  }
  void route(std::vector<term::Key> keys, Instant now);
  void part();
  void rejoin();
  void tell_size();
  Instant paint(Instant now);

  ViewerContext& context_;
  term::Viewer& viewer_;
  term::KeyDecoder decoder_;
  Instant flush_at_ = no_deadline;
  std::optional<Composer> composer_;
  std::optional<Parting> parting_;
  std::optional<term::Painter> painter_;
  bool changed_ = false;
  bool redrawn_ = false;
  Instant paint_at_;
  term::Size told_{0, 0};
  term::Size window_{0, 0};
  std::deque<std::string> notices_;
};

}  // namespace tabq::attach
