/// A worker's own checkout. It has its own refs, index and stash, and the user's objects, configuration and
/// hooks.
///
///     reset → (begin_setup → setup → exclude_leftovers) → turn → commit → check → undo_check → (rebase →
///     check) → publish
///
/// A repair or a conflict adds another turn and commit(). What the next step needs to know is kept on disk,
/// so another process can call keep() or snapshot() on the same path. Every function may throw a Failure.
#pragma once

#include <memory>

#include "tools/runner/git/kept_work.hpp"

namespace tabq::git {

class Checkout;

/// The item that a commit is for. Its text gives the subject and the body, and is never read as anything
/// else.
struct CommitFor {
  std::string tab;
  Id id = 0;
  std::string text;
};

class Workspace {
 public:
  /// Touches nothing. `folder` is this workspace's own, and need not exist. `repository` must outlive this.
  Workspace(const Repository& repository, std::string folder);

  /// The top of the checkout, which is inside `folder`.
  [[nodiscard]] std::string root() const;

  /// Makes the checkout, or mends it, and puts it at `base` with its submodules. Ignored files stay. Brings
  /// the user's ignored files that match `copy`, which are never committed. Call keep() first for earlier
  /// work.
  void reset(const Commit& base, const std::vector<std::string>& copy);
  /// Until exclude_leftovers(), changes are no work, and keep() keeps none.
  void begin_setup();
  /// Makes the changes since reset(), which `setup` made, no part of the item's commit. They stay in place.
  void exclude_leftovers();

  struct Committed {
    enum class Result : std::uint8_t {
      made,
      nothing,     ///< The turns changed nothing.
      markers,     ///< A conflict from rebase() is not resolved.
      refused,     ///< A hook failed. The agent may be able to mend the cause.
      would_lose,  ///< A nested repository or a changed submodule has files that a commit would not.
    };
    Result result = Result::made;
    Commit commit;       ///< If it is made.
    std::string detail;  ///< For the last three: the files, or the hook's output.
  };
  /// Makes one commit of all that the turns have changed, on the base, with the user's hooks and signing. The
  /// files then are as the commit has them, with what `setup` left. Later changes count as the check's,
  /// also if the result is `nothing`.
  Committed commit(const CommitFor& item);
  /// Takes back what a check has changed since commit() or rebase(), but for ignored files. Later changes
  /// count as a turn's.
  void undo_check();

  struct Rebased {
    std::optional<Commit> commit;  ///< Empty after a conflict, or if `tip` has all of the changes already.
    std::vector<std::string> conflicts;  ///< The paths. Their files have markers, for a turn to resolve.
  };
  /// Calls undo_check(), makes `tip` the base, and applies the commit there. With no conflict, later changes
  /// count as the check's.
  Rebased rebase(const Commit& tip);

  /// For an item that goes on from earlier work: call reset() with that commit as the base, and then this. It
  /// makes that the item's commit, and applies it on `base` if its parent is another. Returns the paths that
  /// conflict, now or from before. Later changes count as a turn's.
  std::vector<std::string> continue_work(const Commit& base, const CommitFor& item);

  /// Puts the commit, and all that it needs, on disk in the user's repository. Changes no ref there.
  void publish(const Commit& commit);
  /// Returns a commit in the user's repository with the work so far, whose parent is the base. Changes
  /// nothing in the checkout, so a turn may be running. Returns nothing if there is no work, or no checkout.
  [[nodiscard]] std::optional<Commit> snapshot(const CommitFor& item) const;
  /// Keeps the work so far, with the files of nested repositories and submodules. Runs no hook and does not
  /// sign. No other process may be using the checkout. Returns nothing if there is no work, or no checkout,
  /// or if the work is another item's and is published or kept. A second call returns the same.
  std::optional<KeptWork> keep(const CommitFor& item);
  /// Keeps what is only in the stash or on another branch. Returns whether there was any.
  bool keep_side_work(const CommitFor& item);

 private:
  /// Reads the user's configuration, if this object has not yet.
  const Checkout& checkout() const;

  const Repository& repository_;
  std::string folder_;
  mutable std::shared_ptr<const Checkout> checkout_;
};

}  // namespace tabq::git
