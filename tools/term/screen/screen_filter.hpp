/// Rewrites an agent's output into what libvterm reads correctly and safely.
///
/// libvterm prints APC strings, garbles a UTF-8 character that is split between writes, has no dim
/// attribute, and trusts the count and size of parameters. So it gets no strings, only whole characters,
/// font `dim_font` for dim, and bounded parameters. It would also give each part of a joined emoji two
/// columns, and wrap a row that the agent has filled exactly, so it gets only the first part.
#pragma once

#include <string>

#include "tools/term/escapes.hpp"

namespace tabq::term {

inline constexpr unsigned dim_font = 1;

class ScreenFilter {
 public:
  /// Appends what stands for `token` to `out`.
  void feed(const Token& token, std::string& out);

 private:
  void text(std::string_view bytes, std::string& out);
  void control(const Csi& csi, std::string& out) const;

  std::string partial_;  ///< The start of a UTF-8 character.
  std::string last_;     ///< The last character, for REP.
  bool after_joiner_ = false;
};

}  // namespace tabq::term
