/// Work that did not land, or was rejected: a commit for each attempt, under refs/tabq/.
#pragma once

#include "repository.hpp"
#include "tools/runner/records/hub_tab.hpp"

namespace tabq::git {

/// A ref is kept_refs/KEY/ID/MILLISECONDS. Its name has the time, as a rejected commit can be much older.
inline constexpr std::string_view kept_refs = "refs/tabq/kept/";

/// The tab's name in tabq's own refs and files. A hub's tab differs from a local one of the same name.
std::string results_key(std::string_view tab, const std::optional<runner::HubTab>& hub = runner::hub_tab());

struct KeptWork {
  std::string ref;
  Commit commit;  ///< Its first parent is what the attempt started from.
  Time kept_at;
};

/// Makes a new ref for the commit, on disk, and returns it.
KeptWork keep_commit(const Repository& repository, std::string_view tab, Id id, const Commit& commit);
/// The item's kept work, oldest first.
std::vector<KeptWork> kept_work(const Repository& repository, std::string_view tab, Id id);
/// The newest kept work of each of the tab's items.
std::map<Id, KeptWork> last_kept_work(const Repository& repository, std::string_view tab);
/// Deletes the refs, of every tab, that are over 30 days old, and returns them.
std::vector<std::string> expire_kept_work(const Repository& repository);

}  // namespace tabq::git
