/// Cuts the entries out of a text file, and counts what is passed over.
#pragma once

#include <functional>

#include "plan.hpp"

namespace tabq::cli {

class Cutter {
 public:
  /// `source` is the reading's file, or a form of it with the same lines.
  Cutter(const Reading& reading, const Source& source) : reading_(reading), source_(source) {}

  /// Call it before adding, since the reading may ask for it in each entry.
  void set_preamble(std::string text) { plan_.preamble = std::move(text); }
  void start_heading(std::string_view heading) { entries_.start_heading(heading); }
  /// `text` is what these lines give.
  void add(Range lines, std::string_view text);
  /// Adds what is between those of `lines` that `cuts` accepts.
  void add_between(Range lines, const std::function<bool(std::size_t)>& cuts);
  /// `noun` must outlive the plan.
  void pass_over(std::string_view noun) { ++plan_.passed_over[noun]; }
  Plan finish();

 private:
  const Reading& reading_;
  const Source& source_;
  Entries entries_;
  Plan plan_;
};

}  // namespace tabq::cli
