/// Copies what a checkout has made into the user's repository, and syncs it.
#pragma once

#include "plumbing.hpp"

namespace tabq::git {

/// Copies a commit and the objects that its parent, which the user's repository must have, lacks.
void transfer_commit(const Plumbing& from, const Repository& to, const Commit& commit);

/// Copies the files that git-lfs has stored in one `lfs` folder to another.
void transfer_lfs(const fs::path& from, const fs::path& to);

}  // namespace tabq::git
