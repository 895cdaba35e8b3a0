/// The words for an item's result that `review` and `log --report` share.
#pragma once

#include <fmt/ranges.h>

#include "base/text/fail.hpp"
#include "tabq/work.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/runner/results/review.hpp"

namespace tabq::cli {

inline constexpr std::string_view dropped_commit_text = "its commit was taken off the branch with git";

/// Such as "2 files +10 -3".
inline std::string change_text(const git::DiffStat& stat) {
  return fmt::format("{} +{} -{}", counted(stat.files.size(), "file"), stat.insertions, stat.deletions);
}

/// Such as "passed", or empty if the item's check did not run. Safe to print.
inline std::string check_text(Outcome outcome, const Attributes& attributes) {
  if (outcome == Outcome::check_failed) return "failed";
  return printable(value_of(attributes, tag::check_result));
}

inline std::string cost_text(double dollars) {
  return dollars > 0 && dollars < 0.01 ? fmt::format("${:.4f}", dollars) : fmt::format("${:.2f}", dollars);
}

/// Such as "$0.12, 1,200 tokens in, 340 tokens out", or empty if nothing was reported.
inline std::string usage_text(const Usage& usage) {
  std::vector<std::string> parts;
  if (usage.cost_usd) parts.push_back(cost_text(*usage.cost_usd));
  if (usage.input_tokens) parts.push_back(grouped(*usage.input_tokens) + " tokens in");
  if (usage.output_tokens) parts.push_back(grouped(*usage.output_tokens) + " tokens out");
  return fmt::to_string(fmt::join(parts, ", "));
}

/// Adds up items, each given once.
class ResultTotals {
 public:
  void add(const runner::ItemResult& item) {
    const WorkFacts facts = work_facts(item.turn);
    add_figure(usage_.input_tokens, facts.usage.input_tokens);
    add_figure(usage_.output_tokens, facts.usage.output_tokens);
    add_figure(usage_.cost_usd, facts.usage.cost_usd);
    without_cost_ += facts.agent && !facts.usage.cost_usd ? 1 : 0;
    without_tokens_ += facts.agent && !facts.usage.input_tokens && !facts.usage.output_tokens ? 1 : 0;
    using Standing = runner::ItemResult::Standing;
    if (!item.landed && (!facts.commit || item.standing == Standing::dropped)) return;
    const git::DiffStat& stat = item.landed ? item.landed_stat : item.stat;
    ++commits_;
    files_.insert(stat.files.begin(), stat.files.end());
    insertions_ += stat.insertions;
    deletions_ += stat.deletions;
  }

  /// Such as "3 commits, 2 files +10 -3", or empty if no item has landed one.
  [[nodiscard]] std::string changes() const {
    if (commits_ == 0) return "";
    return counted(commits_, "commit") + ", " +
           change_text({{files_.begin(), files_.end()}, insertions_, deletions_});
  }
  /// As usage_text(). If a sum lacks the figures of some items, it says so.
  [[nodiscard]] std::string usage() const {
    std::string text = usage_text(usage_);
    if (usage_.cost_usd && without_cost_ > 0)
      text += "; no cost reported for " + counted(without_cost_, "item");
    if ((usage_.input_tokens || usage_.output_tokens) && without_tokens_ > 0)
      text += "; no tokens reported for " + counted(without_tokens_, "item");
    return text;
  }

 private:
  template <class Number>
  static void add_figure(std::optional<Number>& sum, const std::optional<Number>& figure) {
    if (figure) sum = sum.value_or(0) + *figure;
  }

  std::size_t commits_ = 0;
  std::set<std::string> files_;
  std::uint64_t insertions_ = 0;
  std::uint64_t deletions_ = 0;
  Usage usage_;
  std::size_t without_cost_ = 0;
  std::size_t without_tokens_ = 0;
};

/// Such as "5 ok, 1 check-failed".
inline std::string outcome_counts(const std::map<Outcome, std::size_t>& outcomes) {
  std::vector<std::string> counts;
  counts.reserve(outcomes.size());
  for (const auto& [outcome, count] : outcomes) counts.push_back(fmt::format("{} {}", count, name(outcome)));
  return fmt::to_string(fmt::join(counts, ", "));
}

}  // namespace tabq::cli
