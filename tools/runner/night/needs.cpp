#include "needs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>

namespace tabq::runner::night {
namespace {

/// A stopped client of another tab must not hold up this tab's reports for long.
constexpr Millis lock_timeout{100};

/// A tab's name in lower case, and an item of it.
using Target = std::pair<std::string, Id>;

/// Gives the id 0, which no item has, for what is not `ID` or `TAB:ID`.
Target parse_target(std::string_view after, const std::string& home) {
  const auto colon = after.rfind(':');
  const auto digits = after.substr(colon + 1);
  Id id = 0;
  if (std::from_chars(digits.begin(), digits.end(), id).ptr != digits.end()) id = 0;
  return {colon == after.npos ? home : boost::to_lower_copy(std::string(after.substr(0, colon))), id};
}

}  // namespace

struct Fate {
  enum class Kind : std::uint8_t { open, ok, never } kind = Kind::open;
  std::string why;
};

/// One look at all the tabs. It visits each item once, however long the chains are.
class Needs::Round {
 public:
  Round(Tab& own, Others& others)
      : own_(own),
        home_(boost::to_lower_copy(own.name())),
        others_(others),
        unused_(std::exchange(others, {})) {}

  /// An item can never end ok if it waits, directly or not, for one that cannot.
  Fate fate_of(std::string_view after) {
    std::vector<Target> chain;
    std::optional<Target> next = parse_target(after, home_);
    const Target first = *next;
    while (next && fates_.emplace(*next, never("the items wait for each other in a circle")).second) {
      chain.push_back(*next);
      next = visit(chain.back());
    }
    if (next && std::ranges::count(chain, *next) > 0) return fates_[first];
    const Fate last = fates_[next ? *next : chain.back()];
    if (!next) chain.pop_back();
    for (const Target& waiting : chain)
      fates_[waiting] = last.kind == Fate::Kind::never ? never(std::string(doomed)) : Fate{};
    return fates_[first];
  }

  bool unfinished = false;

 private:
  static constexpr std::string_view doomed = "that item itself waits for what can never happen";

  static Fate never(std::string why) { return {Fate::Kind::never, std::move(why)}; }

  /// Returns what the item waits for in its turn, or else records its fate.
  std::optional<Target> visit(const Target& target) {
    try {
      Tab& tab = open(target.first);
      auto item = tab.item(target.second);
      if (!item.ok() && item.error().code == Code::not_found) {
        fates_[target] = logged(tab, target);
        return {};
      }
      const Attributes& tags = item.value().attributes;
      const auto after = tags.find(tag::after);
      const bool waits = after != tags.end() && !tags.contains(tag::after_met);
      if (waits && !tags.contains(tag::after_failed)) return parse_target(after->second, target.first);
      fates_[target] = waits ? never(std::string(doomed)) : Fate{};
    } catch (const Failure& failure) {
      const bool gone = failure.code() == Code::not_found || failure.code() == Code::invalid;
      fates_[target] = gone ? never(fmt::format("there is no tab \"{}\"", target.first)) : Fate{};
      unfinished |= !gone;
    }
    return {};
  }

  /// The item has left the queue, so only a log that is read after that can tell how.
  Fate logged(Tab& tab, const Target& target) {
    auto& [revision, outcomes] = logs_[target.first];
    if (const Revision now = tab.status().value().revision; revision != now) {
      for (const Turn& turn : tab.history().value()) outcomes[turn.id] = turn.outcome;
      revision = now;
    }
    const auto found = outcomes.find(target.second);
    if (found == outcomes.end()) return never("that item was removed, or never existed");
    if (found->second == Outcome::ok) return {Fate::Kind::ok};
    return never(fmt::format("that item was logged as {}", name(found->second)));
  }

  /// The watch and the revision come before any reading, so that no later change is missed.
  Tab& open(const std::string& name) {
    if (name == home_) return own_;
    others_.insert(unused_.extract(name));
    if (!others_.contains(name)) {
      Tab tab = Tab::open(name, {.create = false, .lock_timeout = lock_timeout}).value();
      Watch watch = tab.watch().value();
      const Revision revision = tab.status().value().revision;
      others_.emplace(name, Other{std::move(tab), std::move(watch), revision});
    }
    return others_.at(name).tab;
  }

  Tab& own_;
  const std::string home_;
  Others& others_;
  Others unused_;
  std::map<Target, Fate> fates_;
  std::map<std::string, std::pair<std::optional<Revision>, std::map<Id, Outcome>>> logs_;
};

bool Needs::others_changed() {
  bool changed = false;
  for (auto& [name, other] : others_) {
    other.watch.clear();
    auto status = other.tab.status();
    changed |= !status.ok() || status.value().revision != other.revision;
    if (status.ok()) other.revision = status.value().revision;
  }
  return changed;
}

Needs::Progress Needs::update(Revision revision) {
  if (!others_changed() && revision_ == revision) return {};
  revision_.reset();
  auto waiting = tab_.dependents();
  if (!waiting.ok()) return {.unfinished = true};

  Round round(tab_, others_);
  std::vector<std::pair<Dependent, Fate>> decided;
  for (const Dependent& item : waiting.value()) {
    const Fate fate = item.failure.empty() ? round.fate_of(item.after) : Fate{};
    if (fate.kind != Fate::Kind::open) decided.emplace_back(item, fate);
  }
  Progress progress{.unfinished = round.unfinished};
  for (const auto& [item, fate] : decided) {
    const bool met = fate.kind == Fate::Kind::ok;
    const bool recorded = tab_.annotate(item.id, met ? tag::after_met : tag::after_failed, fate.why).ok();
    (recorded ? progress.recorded : progress.unfinished) = true;
    if (recorded && !met) progress.hopeless.push_back({item.id, item.after, fate.why});
  }
  if (!progress.unfinished) revision_ = revision;
  return progress;
}

std::vector<int> Needs::fds() const {
  std::vector<int> all;
  all.reserve(others_.size());
  for (const auto& [name, other] : others_) all.push_back(other.watch.fd());
  return all;
}

}  // namespace tabq::runner::night
