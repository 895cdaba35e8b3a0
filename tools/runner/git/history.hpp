/// Reads commits and what they change, with one git process for any number of them.
#pragma once

#include "repository.hpp"

namespace tabq::git {

struct LoggedCommit {
  Commit id;
  std::vector<Commit> parents;
  std::int64_t author_time = 0;  ///< In seconds. A rebase or a cherry-pick keeps it.
  std::string author_name;
  std::string author_email;
  std::string author_date;  ///< With its time zone.
  std::string message;
  Id item = 0;  ///< The tab's item that its trailer names, or 0.

  [[nodiscard]] std::string_view subject() const {
    return std::string_view(message).substr(0, message.find('\n'));
  }
};

/// The commits that `tips` have and `bases` have not, parents first. A revision that does not exist is
/// ignored. `options` are those of git-rev-list(1).
std::vector<LoggedCommit> list_commits(const Repository& repository, std::string_view tab,
                                       const std::vector<Commit>& tips, const std::vector<Commit>& bases,
                                       const std::vector<std::string>& options = {});

/// One commit, which must exist.
LoggedCommit read_commit(const Repository& repository, std::string_view tab, const Commit& commit);
/// Whether two commits have the same files and the same first parent.
bool same_change(const Repository& repository, const Commit& one, const Commit& other);

/// The line that ends an item's commit message.
std::string trailer_line(std::string_view tab, Id id);

struct DiffStat {
  std::vector<std::string> files;  ///< A renamed file is there under both names.
  std::uint64_t insertions = 0;
  std::uint64_t deletions = 0;
};

/// What each commit changes from its first parent.
std::map<Commit, DiffStat> diff_stats(const Repository& repository, const std::vector<Commit>& commits);

}  // namespace tabq::git
