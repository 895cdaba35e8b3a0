/// git's configuration as it applies in the user's checkout, with every include followed.
#pragma once

#include "repository.hpp"

namespace tabq::git {

class UserConfig {
 public:
  struct Entry {
    std::string key;  ///< As git lists it: the section and the name are in lower case.
    std::string value;
    bool local = false;  ///< From the repository's own files.
  };

  explicit UserConfig(const Repository& repository);

  /// In git's order, so a key's last entry counts.
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] std::optional<std::string> get(std::string_view key) const;
  /// Whether any key starts with `prefix`.
  [[nodiscard]] bool has_any(std::string_view prefix) const;

  [[nodiscard]] bool signs() const;
  /// What to use for the parts of an author that the user has not set.
  [[nodiscard]] std::vector<Entry> missing_identity() const;
  /// See Repository::commit_env().
  [[nodiscard]] std::vector<std::string> commit_env() const;

 private:
  std::vector<Entry> entries_;
};

}  // namespace tabq::git
