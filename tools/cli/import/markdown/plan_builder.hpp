/// Builds a Plan from ranges of a text file, and counts what is left out.
#pragma once

#include <functional>

#include "tools/cli/import/plan.hpp"

namespace tabq::cli {

class PlanBuilder {
 public:
  /// `source` is the file being imported, or a normalized copy with the same line numbers.
  PlanBuilder(const ImportRequest& request, const TextFile& source) : request_(request), source_(source) {}

  /// Call before add(), which may put the preamble in each entry.
  void set_preamble(std::string text) { plan_.preamble = std::move(text); }
  void start_heading(std::string_view heading) { entries_.start_heading(heading); }
  void add(Range lines, std::string_view text);
  /// Splits `lines` at each line for which `cuts` is true, and adds the parts that are not blank.
  void add_between(Range lines, const std::function<bool(std::size_t)>& cuts);
  /// Counts one thing that is left out. `noun` must outlive the plan.
  void pass_over(std::string_view noun) { ++plan_.passed_over[noun]; }
  Plan finish();

 private:
  const ImportRequest& request_;
  const TextFile& source_;
  Entries entries_;
  Plan plan_;
};

}  // namespace tabq::cli
