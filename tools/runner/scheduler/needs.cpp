#include "needs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>

#include "followed_tab.hpp"

namespace tabq::runner {
namespace {

/// A stopped client of another tab must not hold up this tab's reports for long.
constexpr Millis lock_timeout{100};

constexpr std::string_view was_removed = "that item was removed, or never existed";
constexpr std::string_view is_doomed = "that item itself waits for what can never happen";
constexpr std::string_view in_a_circle = "the items wait for each other in a circle";

/// Only an undo or a change of terms can mend a dependency. A tab that is made again uses the same ids for
/// other items, so one that has lost its tab stays failed.
bool is_final(const std::optional<std::string>& failure) {
  return failure && failure != was_removed && failure != is_doomed && failure != in_a_circle;
}

}  // namespace

struct Fate {
  bool met = false;
  std::optional<std::string> failure;
};

/// A tab that has items that are waited for.
struct Needs::Source {
  explicit Source(std::string lower_name) : name(std::move(lower_name)) {}

  const std::string name;
  std::optional<Tab> tab;  ///< Empty for the tab's own, as is `watch`.
  std::optional<Watch> watch;
  std::optional<FollowedTab> items;  ///< Empty if it could not be opened, or has been dropped.
  bool gone = false;

  // As of the last scan.
  std::unordered_map<Id, Fate> fates;
  std::unordered_multimap<Id, Id> waiters;  ///< From an item of this tab to the own tab's that wait for it.
};

/// One look at all that is waited for. It visits each item once, however long the chains are.
class Needs::Scan {
 public:
  using Target = std::pair<Source*, Id>;

  /// Afterwards `sources` has only the tabs that were needed.
  explicit Scan(Sources& sources) : sources_(sources), unused_(std::exchange(sources, {})) {}

  /// The watch comes before any reading, so that no later change is missed.
  Source& open(const std::string& name) {
    if (const auto found = sources_.find(name); found != sources_.end()) return *found->second;
    auto earlier = unused_.extract(name);
    Source& source =
        *(sources_[name] = earlier ? std::move(earlier.mapped()) : std::make_unique<Source>(name));
    source.fates.clear();
    source.waiters.clear();
    if (earlier) return source;
    try {
      source.tab = Tab::open(name, {.create = false, .lock_timeout = lock_timeout}).value();
      source.watch = source.tab->watch().value();
      source.items.emplace(*source.tab).catch_up();
      source.items->take_news();
    } catch (const Failure& failure) {
      source.items.reset();
      source.gone = failure.code() == Code::not_found || failure.code() == Code::invalid;
    }
    return source;
  }

  /// Gives the id 0, which no item has, for what is not `ID` or `TAB:ID`.
  Target target_of(std::string_view after, Source& home) {
    const auto colon = after.rfind(':');
    const auto digits = after.substr(colon + 1);
    Id id = 0;
    if (std::from_chars(digits.begin(), digits.end(), id).ptr != digits.end()) id = 0;
    return {colon == after.npos ? &home : &open(boost::to_lower_copy(std::string(after.substr(0, colon)))),
            id};
  }

  /// An item can never end ok if it waits, directly or not, for one that cannot.
  Fate fate_of(const Target& first) {
    std::vector<Target> chain;
    std::optional<Target> next = first;
    while (next && next->first->fates.emplace(next->second, no_deadline(in_a_circle)).second) {
      chain.push_back(*next);
      next = visit(chain.back());
    }
    if (next && std::ranges::count(chain, *next) > 0) return noted(first);
    const bool doomed = noted(next ? *next : chain.back()).failure.has_value();
    if (!next) chain.pop_back();
    for (const Target& waiting : chain) noted(waiting) = doomed ? no_deadline(is_doomed) : Fate{};
    return noted(first);
  }

  bool unfinished = false;

 private:
  static Fate no_deadline(std::string_view why) { return {.failure = std::string(why)}; }
  static Fate& noted(const Target& target) { return target.first->fates[target.second]; }

  /// Returns what the item waits for in its turn, or else notes its fate.
  std::optional<Target> visit(const Target& target) {
    Source& source = *target.first;
    Fate& fate = noted(target);
    if (!source.items) {
      fate = source.gone ? no_deadline(fmt::format("there is no tab \"{}\"", source.name)) : Fate{};
      unfinished |= !source.gone;
      return {};
    }
    try {
      const auto item = source.items->find(target.second);
      if (item.waits != nullptr && !is_final(item.waits->failure))
        return target_of(*item.waits->after, source);
      if (item.in_queue) {
        fate = item.waits != nullptr ? no_deadline(is_doomed) : Fate{};
      } else if (item.outcome == Outcome::ok) {
        fate = {.met = true};
      } else {
        fate = item.outcome ? no_deadline(fmt::format("that item was logged as {}", name(*item.outcome)))
                            : no_deadline(was_removed);
      }
    } catch (const Failure&) {
      fate = {};
      unfinished = true;
    }
    return {};
  }

  Sources& sources_;
  Sources unused_;
};

Needs::Needs(Tab& tab) : tab_(tab), home_(boost::to_lower_copy(tab.name())) {
  (sources_[home_] = std::make_unique<Source>(home_))->items.emplace(tab);
}

Needs::~Needs() = default;

Needs::Progress Needs::update() {
  Progress progress;
  for (auto& [name, source] : sources_) catch_up(*source, progress);
  if (must_scan_) scan(progress);
  try {
    sources_.at(home_)->items.value().save_outcomes();
  } catch (const Failure&) {
    // It is tried again at the next change.
  }
  return progress;
}

/// Meets the needs for the turns that have ended ok, or else finds that a scan must follow.
void Needs::catch_up(Source& source, Progress& progress) {
  if (!source.items) return;
  if (source.watch) source.watch->clear();
  try {
    source.items->catch_up();
  } catch (const Failure& failure) {
    source.gone = source.tab && failure.code() == Code::not_found;
    if (source.gone) source.items.reset();
    (source.gone ? must_scan_ : progress.unfinished) = true;
    return;
  }
  const auto news = source.items->take_news();
  must_scan_ |= news.rearranged;
  for (const auto& [id, outcome] : news.ended) {
    must_scan_ |= outcome != Outcome::ok && source.fates.contains(id);
    if (must_scan_) return;
    const auto [first, last] = source.waiters.equal_range(id);
    for (auto waiter = first; waiter != last; ++waiter) record(waiter->second, tag::after_met, "", progress);
    source.waiters.erase(id);
  }
}

void Needs::scan(Progress& progress) {
  Scan scan(sources_);
  Source& home = scan.open(home_);
  // A copy, as the scan may read the tab again.
  std::vector<ChangeFeed::Entry> waiting;
  for (const auto& [id, item] : home.items.value().waiting()) waiting.push_back(item);
  std::ranges::sort(waiting, {}, &ChangeFeed::Entry::id);

  must_scan_ = false;
  progress.scanned = true;
  first_hopeless_.reset();
  std::set<Id> hopeless;
  for (const auto& item : waiting) {
    Fate fate{.failure = item.failure};
    if (!is_final(item.failure)) {
      const auto target = scan.target_of(item.after.value_or(""), home);
      fate = scan.fate_of(target);
      // What could not be read is no reason to take a failure back.
      if (scan.unfinished && !fate.met && !fate.failure) fate.failure = item.failure;
      if (!fate.met && !fate.failure) target.first->waiters.emplace(target.second, item.id);
    }
    if (fate.failure != item.failure) record(item.id, tag::after_failed, fate.failure, progress);
    if (fate.met) record(item.id, tag::after_met, "", progress);
    if (!fate.failure || item.state != State::queued) continue;

    const Dependent dependent{item.id, item.after.value_or(""), *fate.failure};
    hopeless.insert(item.id);
    if (!first_hopeless_) first_hopeless_ = dependent;
    if (hopeless_ ? !hopeless_->contains(item.id) : !item.failure) progress.hopeless.push_back(dependent);
  }
  hopeless_ = std::move(hopeless);
  std::erase_if(sources_, [](const auto& source) { return !source.second->items; });
  must_scan_ |= scan.unfinished;
  progress.unfinished |= scan.unfinished;
}

void Needs::record(Id id, std::string_view tag, std::optional<std::string_view> value, Progress& progress) {
  const auto annotated = tab_.annotate(id, tag, value);
  if (annotated.ok()) {
    progress.recorded = true;
  } else if (annotated.error().code != Code::not_found) {
    must_scan_ = progress.unfinished = true;
  }
}

std::vector<int> Needs::fds() const {
  std::vector<int> all;
  for (const auto& [name, source] : sources_) {
    if (source->watch) all.push_back(source->watch->fd());
  }
  return all;
}

}  // namespace tabq::runner
