#include "copied_files.hpp"

#include "base/text/fail.hpp"

namespace tabq::git {

Paths files_to_copy(const Repository& user, const std::vector<std::string>& patterns) {
  std::vector<std::string> arguments{"ls-files", "--others", "-z", "--"};
  const auto options = arguments.size();
  for (const auto& pattern : patterns) {
    const auto path = fs::path(pattern).relative_path().lexically_normal();
    if (path.empty()) continue;
    if (*path.begin() == "..")
      fail(Code::invalid, "`copy` names {}, which is outside the repository", pattern);
    const bool is_glob = pattern.find_first_of("*?[") != std::string::npos;
    if (is_glob || is_present(user.root() / path)) arguments.push_back(":(glob)" + path.string());
  }
  if (arguments.size() == options) return {};
  const auto paths = records(user.run(arguments));
  return {paths.begin(), paths.end()};
}

Paths copy_files(const Checkout& checkout, const Paths& paths, const Paths& untracked) {
  Paths copied;
  for (const auto& path : paths) {
    const auto from = fs::path(checkout.user().root()) / path;
    const auto to = checkout.root() / path;
    std::error_code error;
    if (!fs::is_regular_file(from, error) || leaves_folder(checkout.root(), path)) continue;
    if (is_present(to) && !covers(untracked, path)) continue;
    make_folder(to.parent_path());
    remove_tree(to);
    fs::copy_file(from, to, error);
    if (error) fail(Code::system, "cannot copy {} to the workspace: {}", from.string(), error.message());
    copied.insert(path);
  }
  return copied;
}

}  // namespace tabq::git
