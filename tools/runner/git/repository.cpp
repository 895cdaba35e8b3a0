#include "repository.hpp"

#include <fcntl.h>

#include <cstdio>
#include <filesystem>

#include "base/os/fd.hpp"
#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "shm/types/bytes.hpp"
#include "user_config.hpp"

namespace tabq::git {
namespace {

/// A ref is a file, whose name has at most 255 bytes.
constexpr std::size_t max_ref_name_bytes = 200;
/// Signing that takes longer is waiting for a person.
constexpr Millis signing_limit = std::chrono::seconds(10);

/// See git-check-ref-format(1).
bool is_plain_in_ref(std::string_view name, std::size_t at) {
  const auto c = static_cast<unsigned char>(name[at]);
  if (c != '.') return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '+' || c >= 0x80;
  return at != 0 && at + 1 != name.size() && name[at + 1] != '.' && name.substr(at) != ".lock";
}

/// `accept` and `reject` need `git merge-tree --write-tree`.
void check_git_version(const Repository& repository) {
  const auto said = run_git({"/", {"version"}}, repository.wait, repository.time_limit).out;
  std::pair<int, int> version;
  if (std::sscanf(said.c_str(), "git version %d.%d", &version.first, &version.second) == 2 &&
      version < std::pair(2, 38)) {
    fail(Code::refused, "tabq needs git 2.38 or later, and this is {}; install a newer one", trim_end(said));
  }
}

/// Signs a commit that nothing refers to.
void check_signing(Repository repository, const UserConfig& config) {
  repository.time_limit = std::min(repository.time_limit, signing_limit);
  const Call call{.arguments = {"commit-tree", "-S", "-m", "tabq tries signing", "HEAD^{tree}"},
                  .env = config.commit_env()};
  try {
    output_or_throw(call.arguments, repository.try_call(call));
  } catch (const Failure& failure) {
    fail(Code::invalid,
         "git cannot sign a commit with nobody present; unlock the key in gpg-agent or ssh-agent, or run "
         "`git config commit.gpgSign false` ({})",
         failure.what());
  }
}

}  // namespace

std::string ref_name(std::string_view tab) {
  std::string name;
  for (std::size_t at = 0; at < tab.size(); ++at) {
    name += is_plain_in_ref(tab, at) ? std::string(1, tab[at]) : fmt::format("%{:02X}", tab[at]);
  }
  if (name.size() <= max_ref_name_bytes) return name;
  name.resize(complete_utf8_size(std::string_view(name).substr(0, max_ref_name_bytes)));
  return fmt::format("{}={:016x}", name, hash(tab));
}

std::string item_trailer(std::string_view tab, Id id) {
  // git trims a trailer's value.
  return fmt::format("{}/{}", tab.starts_with(' ') ? ref_name(tab) : std::string(tab), id);
}

std::optional<Repository> Repository::find(const std::string& directory) {
  Repository repository;
  // One call for each path, as a path may contain a newline.
  const auto ask = [&](const char* option) -> std::optional<std::string> {
    const Call call{directory, {"rev-parse", "--path-format=absolute", option}, {}, {"LC_ALL=C"}};
    Output output = run_git(call, repository.wait, repository.time_limit);
    for (const char* reason : {"not a git repository (or any", "must be run in a work tree"}) {
      if (output.status != 0 && output.errors.find(reason) != std::string::npos) return {};
    }
    return output_or_throw(call.arguments, std::move(output));
  };
  const auto root = ask("--show-toplevel");
  if (!root) return {};
  repository.root_ = *root;
  repository.prefix_ = ask("--show-prefix").value_or("");
  repository.common_dir_ = ask("--git-common-dir").value_or("");
  return repository;
}

Output Repository::try_run(const std::vector<std::string>& arguments, std::string_view input) const {
  return try_call({.arguments = arguments, .input = input});
}

Output Repository::try_call(Call call) const {
  call.directory = root_;
  call.arguments.insert(call.arguments.begin(),
                        {"-c", "core.fsync=objects,reference,index", "-c", "core.fsyncMethod=fsync"});
  call.env.insert(call.env.begin(), env.begin(), env.end());
  return run_git(call, wait, time_limit);
}

std::string Repository::run(const std::vector<std::string>& arguments, std::string_view input) const {
  return output_or_throw(arguments, try_run(arguments, input));
}

std::optional<Commit> Repository::resolve(const std::string& revision) const {
  const std::vector<std::string> arguments{"rev-parse", "--verify", "--quiet", "--end-of-options",
                                           revision + "^{commit}"};
  Output output = try_run(arguments);
  if (output.status == 1) return {};
  return output_or_throw(arguments, std::move(output));
}

void Repository::sync_ref(const std::string& ref) const {
  const auto sync = [&](const std::string& folder) {
    const Fd fd = Fd::try_open(common_dir_ + "/" + folder, O_RDONLY | O_DIRECTORY);
    if (fd) checked(fsync(fd.get()), "sync", ref);
  };
  for (auto folder = std::filesystem::path(ref).parent_path(); folder.has_parent_path();
       folder = folder.parent_path()) {
    sync(folder);
  }
  sync("refs");
  sync("reftable");
}

std::vector<std::string> Repository::commit_env() const { return UserConfig(*this).commit_env(); }

bool Repository::signs() const { return UserConfig(*this).signs(); }

std::vector<std::string> Repository::check_ready() const {
  check_git_version(*this);
  if (!resolve("HEAD"))
    fail(Code::invalid, "{} has no commit to start from; make one with `git commit`", root_);
  const UserConfig config(*this);
  if (config.signs()) check_signing(*this, config);

  std::vector<std::string> warnings;
  if (!run({"status", "--porcelain", "--untracked-files=normal", "--no-renames"}).empty()) {
    warnings.emplace_back("your uncommitted changes are not included: items start from what is committed");
  }
  if (!config.missing_identity().empty()) {
    warnings.emplace_back(
        "git has no author configured, so commits are by tabq; set user.name and user.email with `git "
        "config`");
  }
  return warnings;
}

}  // namespace tabq::git
