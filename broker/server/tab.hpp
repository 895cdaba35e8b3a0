/// A tab that the broker serves, and the ways in which one comes to be served.
#pragma once

#include "broker/journal/journal.hpp"
#include "places.hpp"
#include "shm/tab/restore.hpp"

namespace tabq::broker {

/// Where one tab's files are.
struct TabFiles {
  TabFiles(const StateDir& state, const RuntimeDir& runtime, const std::string& own_stem)
      : stem(own_stem),
        journal(state.journal(stem)),
        lock_file(state.lock_file(stem)),
        segment(runtime.segment(stem)) {}
  std::string stem;
  std::string journal;
  std::string lock_file;
  std::string segment;
};

/// The tab's count of changes when it was last looked at, and when to look again even with no change.
struct LastLook {
  std::optional<std::uint32_t> changes;
  std::optional<Time> again_at;

  [[nodiscard]] bool due(std::uint32_t changes_now, Time now) const {
    return changes != changes_now || (again_at && now >= *again_at);
  }
  /// Whether only a client can give a reason to look again.
  [[nodiscard]] bool settled(std::uint32_t changes_now) const { return changes == changes_now && !again_at; }
};

/// Whether the file is a segment, of any layout, with changes that its journal lacks.
bool has_unjournaled_changes(const std::string& segment);

class ServedTab {
 public:
  ServedTab(TabFiles paths, std::unique_ptr<ring::Segment> mapped);

  /// Takes over the segment that an earlier broker left, if it is the journal's and is sound. Otherwise it
  /// returns null, and the segment is out of the way.
  static std::shared_ptr<ServedTab> adopt(const TabFiles& files);
  /// A new epoch from the journal. If the disk takes no new one, it is served all the same, with the hold
  /// `disk`.
  static std::shared_ptr<ServedTab> rebuild(const TabFiles& files);
  /// A new epoch. Its journal is synced before any client can see its segment. A `notice` pauses it.
  static std::shared_ptr<ServedTab> build(const TabFiles& files, const queue::Image& image,
                                          std::string_view notice = {}, bool needs_journal = true);

  /// Whether the segment is damaged, or is no longer the file that a new client would open.
  [[nodiscard]] bool needs_rebuild() const;
  [[nodiscard]] bool looks_damaged() const;
  /// Sends all clients away. A sound segment is captured first.
  void retire();

  /// Reaps dead clients, and gives memory back once the tab is quiet. For one thread.
  void tend();
  /// Whether nothing is left to do for it until a client comes. For the thread that tends it.
  [[nodiscard]] bool can_rest() const;

  const TabFiles files;
  const std::unique_ptr<ring::Segment> segment;
  Journal journal;
  std::atomic<bool> in_background{false};  ///< A long write is queued or running.
  /// For the thread that tends it: when it last looked at `autostart`, and at the repeats.
  LastLook considered;
  LastLook repeats;

 private:
  void light_beacon();
  void end_orphaned_turn(queue::Txn& t) const;

  const ring::Identity identity_;
  std::uint32_t seen_changes_ = 0;
  bool trimmed_ = false;
  bool had_clients_ = false;
};

}  // namespace tabq::broker
