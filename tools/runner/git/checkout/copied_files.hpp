/// Brings the user's untracked files, such as .env, into a checkout.
#pragma once

#include "checkout.hpp"

namespace tabq::git {

/// The user's untracked files that the patterns match. A pattern is a path or a glob from the top of the
/// checkout, and a folder stands for all that is in it.
Paths files_to_copy(const Repository& user, const std::vector<std::string>& patterns);

/// Copies those of `paths` that the checkout does not track, and returns them. `untracked` is the checkout's.
Paths copy_files(const Checkout& checkout, const Paths& paths, const Paths& untracked);

}  // namespace tabq::git
