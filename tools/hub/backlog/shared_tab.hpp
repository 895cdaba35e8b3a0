/// One tab of a hub: reads its log into a Backlog, and appends changes. Every function may throw a Failure.
#pragma once

#include "backlog.hpp"
#include "base/os/instant.hpp"

namespace tabq::hub {

/// What a hub says of a tab without its log being read.
struct TabLabel {
  std::string name;
  /// If the tab was made as the default of a checkout: the name of that repository at its remote.
  std::string project;
};

/// The oldest first.
std::vector<TabLabel> list_shared_tabs(Connection& connection);

class SharedTab {
 public:
  /// Reads nothing yet. The tab need not exist: the first change makes it.
  SharedTab(Connection& connection, TabLabel label);

  [[nodiscard]] const Backlog& backlog() const { return backlog_; }
  /// The items that have changed since the last call.
  std::set<Id> take_touched() { return std::exchange(backlog_.touched, {}); }
  /// Has Connection::news_fd() tell of this tab's changes.
  void watch() { connection_.watch(log_.stream()); }

  void catch_up();
  /// Appends the change, catches up, and returns whether it was applied. That is unknown if this throws
  /// Code::timeout.
  bool store(Change change, const std::string& id = random_id());
  /// Only appends it, so backlog() stays as it is.
  Sequence send(Change change, const std::string& id = random_id());

  /// Sets aside the items of the hosts that have been silent for too long. This machine's clock says when to
  /// ask, and the hub's decides. A host's silence counts only while this machine has been `in_touch` too.
  void drop_silent_hosts(Millis in_touch, const std::string& own_host);
  /// If the log has grown long, appends the whole backlog and deletes what came before.
  void checkpoint_if_due();

 private:
  void on_record(Record record);
  void load(Backlog loaded, Sequence position);

  Connection& connection_;
  const TabLabel label_;
  RecordLog log_;
  Backlog backlog_;
  bool is_loaded_ = false;       ///< `backlog_` follows from all that `log_` has read.
  std::vector<Record> waiting_;  ///< Until then, the records that came before a checkpoint.
  std::optional<std::pair<std::string, Sequence>> awaited_;  ///< The change that store() has yet to read.
  Sequence checkpoint_ = 0;                                  ///< The last one's.
  std::map<std::string, Instant> asked_at_;                  ///< When each host was last said to be silent.
};

}  // namespace tabq::hub
