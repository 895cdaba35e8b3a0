/// Reads and changes refs. Reading starts no process while git keeps the ref in a file of its own.
#pragma once

#include "repository.hpp"

namespace tabq::git {

/// `ref` is a full name, such as "refs/heads/main".
std::optional<Commit> read_ref(const Repository& repository, const std::string& ref);

struct Head {
  std::string branch;  ///< A full name, or empty if HEAD is detached.
  Commit commit;       ///< Empty on a branch that has no commit yet.
};
Head read_head(const Repository& repository);

/// If a checkout is on the branch, or is rebasing or bisecting it, returns what it does and where.
std::optional<std::string> branch_in_use(const Repository& repository, const std::string& ref);

/// The last change of a ref. Both are empty if git keeps no log of it.
struct RefChange {
  std::optional<Time> at;  ///< Rounded down to the second.
  std::string reason;      ///< Such as "checkout: moving from main to web".
};
RefChange last_change(const Repository& repository, const std::string& ref);

/// Waits for a lock on one of tabq's own refs to go, and removes it once it is stale. Returns false if there
/// was none.
bool outlast_lock(const Repository& repository, const std::string& git_dir, const std::string& ref);

struct RefUpdate {
  std::string ref;
  std::optional<Commit> from;  ///< Nothing if it must not exist.
  std::optional<Commit> to;    ///< Nothing deletes it.
};
/// Makes the updates in order, on disk. Returns false, and makes none, if a ref is not at its `from`. The
/// refs must be tabq's own, as a lock on one that has stood for seconds is taken for that of a killed git.
bool update_refs(const Repository& repository, const std::vector<RefUpdate>& updates,
                 const std::string& reason);

}  // namespace tabq::git
