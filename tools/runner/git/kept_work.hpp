/// Work that did not land, or was rejected: a commit for each attempt, under refs/tabq/.
#pragma once

#include "repository.hpp"

namespace tabq::git {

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
/// Deletes the refs, of every tab, that are over 30 days old.
void expire_kept_work(const Repository& repository);

}  // namespace tabq::git
