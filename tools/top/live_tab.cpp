#include "live_tab.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/cli_common/hold.hpp"
#include "tools/cli_common/times.hpp"
#include "words.hpp"

namespace tabq::cli::top {
namespace {

using namespace std::chrono_literals;

/// A tab whose lock holder is stopped must not freeze the view of the others.
constexpr Millis lock_timeout = 200ms;

}  // namespace

LiveTab::LiveTab(std::string name) : name_(std::move(name)) {
  try {
    tab_ = Tab::open(name_, {.create = false, .spin = Spin::never, .lock_timeout = lock_timeout}).value();
    watch_ = tab_->watch().value();
    refresh();
    guards_.clear();
  } catch (const Failure& failure) {
    error_ = failure.error();
  }
}

bool LiveTab::refresh() {
  if (!watch_) return false;
  watch_->clear();
  auto status = tab_->status();
  error_ = status.ok() ? std::nullopt : std::optional(status.error());
  for (const Action& action : status.ok() ? status.value().actions : std::vector<Action>()) {
    const Action* before = offer(action.verb);
    if (before == nullptr || before->item != action.item || before->revision != action.revision)
      guards_[action.verb].arm();
  }
  status_ = status.ok() ? std::move(status).value() : Status{};
  status_.reason = with_local_times(std::move(status_.reason));
  auto look = fmt::format("{} {} {} {}", status_.changes, error_ ? error_->message : status_.reason,
                          age(status_), timer(status_));
  std::swap(look, look_);
  return look != look_;
}

void LiveTab::follow_items() {
  try {
    if (!error_) items.follow(*tab_, status_);
  } catch (const Failure& failure) {
    error_ = failure.error();
    look_.clear();
  }
}

Millis LiveTab::patience() const {
  if (!watch_) return forever;
  auto limit = steady_for(status_);
  if (status_.recheck) limit = std::min(limit, *status_.recheck);
  // An owner that dies while the broker is down wakes nobody, nor does the end of an error.
  if (status_.owner_pid != 0 || error_) limit = std::min<Millis>(limit, 1s);
  return limit == forever ? forever : clock::nap(limit);
}

Cell LiveTab::hold() const { return error_ ? Cell{"error", Style::red} : hold_cell(status_); }

const Action* LiveTab::offer(Verb verb) const {
  const auto found = std::ranges::find(status_.actions, verb, &Action::verb);
  return found != status_.actions.end() ? &*found : nullptr;
}

Action LiveTab::choose(Verb verb) {
  if (error_) throw Failure(*error_);
  const Action* action = offer(verb);
  if (action == nullptr)
    throw Failure(Code::not_found, fmt::format("There is nothing to {} in {}.", tabq::name(verb), name_));
  // A pause sends nothing, and may be urgent.
  if (verb != Verb::pause) guards_[verb].check();
  return *action;
}

void LiveTab::arm_guards() {
  items.guard.arm();
  for (const Action& action : status_.actions) guards_[action.verb].arm();
}

Tab& LiveTab::tab() {
  if (!watch_) throw Failure(*error_);
  return *tab_;
}

}  // namespace tabq::cli::top
