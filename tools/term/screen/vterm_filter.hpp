/// Rewrites a program's output into what libvterm reads correctly and safely. libvterm would:
/// - print the contents of APC strings, so all strings are dropped;
/// - garble a UTF-8 character that is split between writes, so only whole characters pass;
/// - ignore dim, so that is passed as font `dim_font`;
/// - trust the count and size of parameters, so both are bounded;
/// - give each part of a joined emoji two columns, and wrap full rows early, so only the first part passes.
#pragma once

#include <string>

#include "tools/term/escapes.hpp"

namespace tabq::term {

inline constexpr unsigned dim_font = 1;

class VtermFilter {
 public:
  /// Appends the rewritten token, if anything is left of it, to `out`.
  void feed(const Token& token, std::string& out);
  /// Returns the start of a UTF-8 character that the last token ended in, or "".
  [[nodiscard]] const std::string& partial() const { return partial_; }

 private:
  void feed_text(std::string_view bytes, std::string& out);
  void feed_csi(const Csi& csi, std::string& out) const;

  std::string partial_;
  std::string last_;  ///< The last character, which CSI b repeats.
  bool after_joiner_ = false;
};

}  // namespace tabq::term
