/// The changes that make up a tab on a hub. README.md in the folder above has the format and the reasons.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shm/types/turn_state.hpp"
#include "tabq/types.hpp"

namespace tabq::hub {

/// An item on the hub. Its revision is the sequence of the change that last stored it.
struct StoredItem : Item {
  std::int64_t rank = 0;  ///< Orders the items of one priority: its id, or negative at the front.
  /// The host that has the item, and the id of the change by which it took it. Both stay when the item is set
  /// aside because that host is silent, so that the host may still report it.
  std::string host;
  std::string claim;
  Time claimed_at;
};

/// A worker of a host, and the attributes of its item that tell of its progress, such as its question.
struct HostWorker {
  int pid = 0;
  queue::WorkerState state;
  Attributes progress;
};

/// What a host says of itself. A host is one checkout's ring, on one machine.
struct Host {
  std::string name;    ///< The machine's.
  Millis timeout{0};   ///< It counts as silent after this long.
  std::string notice;  ///< Why tabq has paused this host, if it has.
  std::vector<HostWorker> workers;
  Time seen_at;  ///< By the hub's clock. Not part of a change.
};

/// What a person has done with the question that an item's agent asks.
struct Response {
  Id item = 0;
  Revision question = 0;
  std::optional<Answer> answer;  ///< Without one, the question has only been shown.
};

struct Edit {
  Id id = 0;
  Revision from = 0;             ///< The item's revision, or 0 if it is not in the queue.
  std::optional<StoredItem> to;  ///< Without one, the item leaves the queue.
};

/// Applied whole if all that it expects still holds when its turn comes in the log, and otherwise not at all.
/// A report of a host counts either way.
struct Change {
  std::string tab;  ///< The tab's name, and the random id that tells it from any earlier one of that name.
  std::string uid;
  Id first_id = 0;  ///< If not 0, the ids from this one on must be unused, and `ids` of them now are used.
  Id ids = 0;
  bool unless_paused = false;
  std::vector<Edit> edits;
  std::vector<Turn> turns;
  std::optional<bool> pause;
  std::optional<std::uint64_t> accepted;  ///< How many of the tab's turns have left the review.
  std::vector<Response> responses;
  std::string silent;  ///< A host that has been silent for its timeout.

  std::string reporter;        ///< The host that wrote this, if one did.
  std::optional<Host> report;  ///< Without one, that host has ended.
};

}  // namespace tabq::hub
