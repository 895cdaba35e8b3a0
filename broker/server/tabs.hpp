/// All the tabs of an instance. A tab exists when its journal does, and is served from when it is first
/// asked for. Any thread may call this; work on one tab does not hold up another.
#pragma once

#include <condition_variable>
#include <map>
#include <set>

#include "tab.hpp"

namespace tabq::broker {

class Tabs {
 public:
  explicit Tabs(const StateDir& state);

  std::shared_ptr<ServedTab> open(std::string_view name, bool create);
  void drop(std::string_view name, bool force);
  /// Sorted.
  std::vector<std::string> names();

  /// Serves the tab of this stem, rebuilding it if need be.
  std::shared_ptr<ServedTab> serve(const std::string& stem);
  /// Mends a damaged ring or journal from the other, or else keeps what can be read of the journal.
  /// Returns what was done and what was lost.
  std::string salvage(std::string_view name);
  /// The stems of the tabs that have not been served yet.
  std::vector<std::string> unserved();

  /// Captures every tab that has a segment. Code::disk, naming a tab, if changes are still not on disk.
  void flush();

  std::vector<std::shared_ptr<ServedTab>> served();

  // Only a client or a timer can change a tab, and a client must open it first. So a tab with neither may
  // rest, and cost nothing, until it is opened or rung for.
  std::vector<std::shared_ptr<ServedTab>> awake();
  void wake(const std::shared_ptr<ServedTab>& tab);
  std::shared_ptr<ServedTab> wake_by_segment(std::uint64_t id);
  /// Does nothing to a tab that was just woken, as its client may be on its way.
  void rest(const std::shared_ptr<ServedTab>& tab);

  const StateDir& state;
  RuntimeDir runtime;

 private:
  /// Keeps other threads from opening or dropping one tab.
  class Turnstile;

  std::string stem_for(std::string_view name) const;
  std::shared_ptr<ServedTab> serve_locked(const std::string& stem, std::string_view name_if_new);
  /// Also rebuilds a tab whose damage only the checker sees.
  std::shared_ptr<ServedTab> serve_checked(const std::string& stem);
  std::shared_ptr<ServedTab> find(const std::string& stem);
  void enter(const std::string& stem, const std::shared_ptr<ServedTab>& tab);

  std::mutex mutex_;
  std::condition_variable freed_;
  std::set<std::string> in_use_;
  std::map<std::string, std::shared_ptr<ServedTab>> by_stem_;
  std::map<std::uint64_t, std::shared_ptr<ServedTab>> by_segment_;
  std::map<std::shared_ptr<ServedTab>, ring::Steady::time_point> woken_at_;
  std::mutex creating_;
};

}  // namespace tabq::broker
