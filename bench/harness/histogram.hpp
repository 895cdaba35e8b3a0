/// A fixed-size histogram of durations: exact below 1,024 ns, and at most 0.2% too low above that.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <stdexcept>

#include "harness/scenario.hpp"
#include "harness/system.hpp"

namespace bench {

class alignas(cache_line_pair) Histogram {
 public:
  void record(std::int64_t duration_ns) {
    const auto value = static_cast<std::uint64_t>(std::clamp<std::int64_t>(duration_ns, 0, longest_ns));
    const std::size_t shift = std::bit_width(value / (2 * steps));
    ++counts_[shift * steps + (value >> shift)];
    ++total_;
  }

  void merge(const Histogram& other) {
    for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] += other.counts_[i];
    total_ += other.total_;
  }

  [[nodiscard]] std::uint64_t total() const { return total_; }

  /// The least duration that `share` of the samples do not exceed.
  [[nodiscard]] double quantile_ns(double share) const {
    if (total_ == 0) throw std::runtime_error("no sample fell in the measured time; raise --seconds");
    const auto rank = static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(total_)));
    std::size_t index = 0;
    for (std::uint64_t seen = counts_[0]; seen < rank;) seen += counts_[++index];
    const std::size_t shift = std::max<std::size_t>(index / steps, 1) - 1;
    return static_cast<double>((index - shift * steps) << shift);
  }

  /// Leaves out a percentile that has no sample beyond it.
  [[nodiscard]] Figures figures() const {
    Figures result{{"p50_ns", quantile_ns(0.5)}, {"samples", static_cast<double>(total_)}};
    if (total_ >= 100) result["p99_ns"] = quantile_ns(0.99);
    if (total_ >= 1000) result["p999_ns"] = quantile_ns(0.999);
    return result;
  }

 private:
  static constexpr std::size_t steps = 512;  ///< Buckets for each doubling.
  static constexpr std::int64_t longest_ns = (std::int64_t{1} << 40) - 1;

  std::array<std::uint64_t, 32 * steps> counts_{};
  std::uint64_t total_ = 0;
};

}  // namespace bench
