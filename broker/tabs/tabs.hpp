/// All of a broker's tabs. A tab exists if its journal does, and is served (has a mapped segment) from when
/// it is first opened. Any thread may call this class, and work on one tab does not block another.
#pragma once

#include <condition_variable>
#include <map>
#include <set>

#include "served_tab.hpp"

namespace tabq::broker {

class Tabs {
 public:
  explicit Tabs(const StateDir& state);

  TabPtr open(std::string_view name, bool create);
  void drop(std::string_view name, bool force);
  /// Returns the names of all tabs, sorted.
  std::vector<std::string> names();

  /// Serves the tab with this stem (see state_files.hpp), rebuilding its segment if necessary.
  TabPtr serve(const std::string& stem);
  /// Repairs a damaged segment from the journal, or the reverse. If neither is usable, keeps what can be read
  /// of the journal. Returns a report of what was done and lost.
  std::string salvage(std::string_view name);

  /// Journals every tab that has a segment. Throws Code::disk, naming a tab, if changes remain unwritten.
  void flush();

  std::vector<TabPtr> served();

  // The periodic checks visit only active tabs, so an idle tab costs nothing. A tab becomes active when a
  // client opens it or reports a change, and stays so while it has a client, a timer or unwritten changes.
  std::vector<TabPtr> active();
  void activate(const TabPtr& tab);
  TabPtr activate_by_segment(std::uint64_t id);
  /// Does nothing if the tab was activated a moment ago, as its client may not have attached yet.
  void deactivate(const TabPtr& tab);

  const StateDir& state;
  RuntimeDir runtime;

 private:
  /// Locks one stem, so that only one thread at a time opens, salvages or drops that tab.
  class TabLock;

  std::string stem_for(std::string_view name) const;
  TabPtr serve_locked(const std::string& stem, std::string_view name_if_new);
  /// Like serve_locked(), but also runs the full checker, and rebuilds the segment if that finds damage.
  TabPtr serve_checked(const std::string& stem);
  TabPtr find(const std::string& stem);
  /// A null `tab` removes the entry.
  void set_served(const std::string& stem, const TabPtr& tab);

  std::mutex mutex_;
  std::condition_variable freed_;
  std::set<std::string> in_use_;
  std::map<std::string, TabPtr> by_stem_;
  std::map<std::uint64_t, TabPtr> by_segment_;
  std::map<TabPtr, ring::Steady::time_point> activated_at_;
  std::mutex creating_;
};

}  // namespace tabq::broker
