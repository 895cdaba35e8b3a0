/// The branch `tabq/TAB`, on which a tab's items land. Every function may throw a Failure.
#pragma once

#include "repository.hpp"

namespace tabq::git {

class ResultsBranch {
 public:
  /// `repository` must outlive this.
  ResultsBranch(const Repository& repository, std::string tab);

  /// Such as "tabq/web".
  [[nodiscard]] std::string name() const;
  /// Nothing if the branch does not exist.
  [[nodiscard]] std::optional<Commit> tip() const;
  /// Throws Code::conflict, saying what to do, if tabq must not move the branch, as when it is checked out.
  void check_movable() const;

  /// Makes the branch at HEAD, or moves it there if it has nothing unaccepted. Returns its tip. Any number of
  /// processes may call this at once, also while another lands. Throws as check_movable() does.
  Commit follow_head();
  /// Moves the branch to `to`, on disk, if it is still at `from`. Otherwise returns false. Throws as
  /// check_movable() does.
  bool advance(const Commit& from, const Commit& to);

  /// The item's commit among those that the branch has and `since` has not, by its trailer.
  [[nodiscard]] std::optional<Commit> find_item(Id id, const Commit& since) const;

 private:
  const Repository& repository_;
  std::string tab_;
};

}  // namespace tabq::git
