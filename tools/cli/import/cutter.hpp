/// Cuts the entries out of a text file, and counts what is passed over.
#pragma once

#include <functional>
#include <map>

#include "cli/import/plan.hpp"

namespace tabq::cli {

class Cutter {
 public:
  explicit Cutter(const Reading& reading) : reading_(reading) {}

  /// `text` is what these lines give.
  void add(Range lines, std::string_view text);
  /// Adds what is between the lines that `cuts` accepts, from line `first` on.
  void add_between(std::size_t first, const std::function<bool(std::size_t)>& cuts);
  /// `noun` must outlive the cutter.
  void pass_over(std::string_view noun) { ++passed_[noun]; }
  Plan finish();

 private:
  const Reading& reading_;
  std::vector<Entry> entries_;
  std::map<std::string_view, std::size_t> passed_;
};

}  // namespace tabq::cli
