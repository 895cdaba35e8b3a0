#include "user_config.hpp"

#include <fcntl.h>
#include <strings.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/os/environment.hpp"
#include "base/os/fd.hpp"
#include "base/os/proc.hpp"
#include "base/text/fail.hpp"

namespace tabq::git {
namespace {

/// The path of a script that runs gpg so that it fails where it would ask for a passphrase. Having no
/// terminal is not enough, as gpg-agent asks on the desktop. git takes a program here, but no options.
std::optional<std::string> silent_gpg() {
  static const Fd script = [] {
    const Fd file = memory_file("tabq-gpg");
    if (!write_all(file.get(), "#!/bin/sh\nexec \"$TABQ_GPG\" --batch --pinentry-mode error \"$@\"\n")) {
      fail_errno("write a script for", "gpg");
    }
    return Fd::open(fd_path(file.get()), O_RDONLY);  // A file that is open for writing cannot be run.
  }();
  const auto path = proc_path(getpid(), fmt::format("fd/{}", script.get()));
  return access(path.c_str(), X_OK) == 0 ? std::optional(path) : std::nullopt;
}

}  // namespace

UserConfig::UserConfig(const Repository& repository) {
  const auto fields = records(repository.run({"config", "--list", "--show-scope", "-z"}));
  for (std::size_t at = 0; at + 1 < fields.size(); at += 2) {
    const std::string& entry = fields[at + 1];
    const auto end = entry.find('\n');
    entries_.push_back({entry.substr(0, end), end == std::string::npos ? "true" : entry.substr(end + 1),
                        fields[at] == "local" || fields[at] == "worktree"});
  }
}

std::optional<std::string> UserConfig::get(std::string_view key) const {
  const auto found = std::ranges::find(entries_.rbegin(), entries_.rend(), key, &Entry::key);
  return found == entries_.rend() ? std::nullopt : std::optional(found->value);
}

bool UserConfig::has_any(std::string_view prefix) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) { return entry.key.starts_with(prefix); });
}

bool UserConfig::signs() const {
  const auto value = get("commit.gpgsign").value_or("");
  return std::ranges::none_of(std::array{"", "false", "no", "off", "0"},
                              [&](const char* no) { return strcasecmp(value.c_str(), no) == 0; });
}

std::vector<UserConfig::Entry> UserConfig::missing_identity() const {
  const auto is_set = [&](const std::string& key) { return !get(key).value_or("").empty(); };
  const auto is_known = [&](const std::string& part, const char* of_author, const char* of_committer) {
    return is_set("user." + part) || ((is_set("author." + part) || !environment(of_author).empty()) &&
                                      (is_set("committer." + part) || !environment(of_committer).empty()));
  };
  std::vector<Entry> missing;
  if (!is_known("name", "GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME")) missing.push_back({"user.name", "tabq"});
  if (!is_known("email", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL") && environment("EMAIL").empty()) {
    missing.push_back({"user.email", "tabq@localhost"});
  }
  return missing;
}

std::vector<std::string> UserConfig::commit_env() const {
  std::vector<std::string> env;
  auto settings = missing_identity();
  if (const auto format = get("gpg.format").value_or("openpgp"); signs() && format != "ssh") {
    const auto key = fmt::format("gpg.{}.program", format);
    const auto program = get(key).value_or(format == "x509" ? "gpgsm" : get("gpg.program").value_or("gpg"));
    const auto name = std::filesystem::path(program).filename();
    if (const auto script = silent_gpg(); script && (name == "gpg" || name == "gpg2" || name == "gpgsm")) {
      settings.push_back({key, *script});
      env.push_back("TABQ_GPG=" + program);
    }
  }
  if (settings.empty()) return env;
  int count = std::atoi(environment("GIT_CONFIG_COUNT").c_str());
  for (const auto& setting : settings) {
    env.push_back(fmt::format("GIT_CONFIG_KEY_{}={}", count, setting.key));
    env.push_back(fmt::format("GIT_CONFIG_VALUE_{}={}", count++, setting.value));
  }
  env.push_back(fmt::format("GIT_CONFIG_COUNT={}", count));
  return env;
}

}  // namespace tabq::git
