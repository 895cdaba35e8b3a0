/// The use of one of a tab's numbered workspaces, for one attempt at an item.
///
/// A lease is a locked file, which describes the attempt for as long as that has not been wound up. So a file
/// that is unlocked and not empty means that its worker has died. Every function may throw a Failure.
#pragma once

#include "tools/runner/records/work_dir.hpp"

namespace tabq::runner {

/// What is needed to wind up an attempt after its worker has gone.
struct AttemptNote {
  Id id = 0;
  std::string started;     ///< The item's tag::started, which tells this attempt from others.
  std::string repository;  ///< The root of the user's checkout. Empty with --in-place.
  std::string base;        ///< Empty until the workspace is ready for the agent, and with --in-place.
  std::string text;
  /// Set before a rebase, which replaces files that are on disk by files that are not yet: the item's commit,
  /// on disk in the user's repository.
  std::string commit;
  std::int64_t replaces_date = 0;  ///< The item's tag::replaces_date.

  enum class Kind : std::uint8_t {
    attempt,
    removal,  ///< The attempt has taken back all of the item's changes, and is taking its commit off the
              ///< branch.
    opened,   ///< A person has the workspace, by `tabq open`. `commit` is the work as it was last seen.
  };
  Kind kind = Kind::attempt;
};

class Lease {
 public:
  /// The numbers that have ever been leased.
  static std::vector<int> numbers(const WorkDir& work);
  /// Returns nothing if another process has that number.
  static std::optional<Lease> try_take(const WorkDir& work, int number);
  /// The item of that number's note, if that is of Kind::opened. Takes no lock.
  static std::optional<Id> opened_item(const WorkDir& work, int number);

  /// Whether some lease has a note of an attempt at the item, which is then not wound up. Takes no lock.
  static bool has_attempt(const WorkDir& work, Id id);

  /// The folder for git::Workspace.
  [[nodiscard]] const std::string& folder() const { return folder_; }
  /// The NAME=VALUE entry that every process of the attempt must have in its environment.
  [[nodiscard]] std::string mark() const;

  [[nodiscard]] std::optional<AttemptNote> note() const;
  /// A note with a base is on disk when this returns. Any other matters only while the machine stays up.
  void write(const AttemptNote& note) const;
  /// Call once the attempt's outcome and work are on disk.
  void clear() const;

  /// Counts as a person in the workspace for as long as any process has this descriptor, also after the
  /// lease.
  [[nodiscard]] Fd visit() const;
  [[nodiscard]] bool has_visitors() const;

 private:
  Lease(Fd file, std::string path, std::string folder)
      : file_(std::move(file)), path_(std::move(path)), folder_(std::move(folder)) {}

  Fd file_;
  std::string path_;
  std::string folder_;
};

}  // namespace tabq::runner
