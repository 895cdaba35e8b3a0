#include "profiles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "base/os/config_file.hpp"
#include "base/os/fd.hpp"
#include "tabq/text.hpp"

namespace tabq::agents {
namespace {

namespace fs = std::filesystem;

fs::path user_folder() { return config_file().parent_path() / "profiles"; }

bool is_profile_file(const fs::path& path) { return boost::iequals(path.extension().string(), ".toml"); }

ProfileEntry entry_of(const fs::path& file) {
  for (const auto& [name, toml] : builtin_profiles()) {
    if (boost::iequals(name, file.stem().string())) return {std::string(name), toml, file};
  }
  return {file.stem(), {}, file};
}

auto named(const std::string& name) {
  return [&name](const ProfileEntry& entry) { return boost::iequals(entry.name, name); };
}

}  // namespace

std::vector<ProfileEntry> list_profiles() {
  std::vector<ProfileEntry> entries;
  std::error_code no_folder;
  for (const auto& file : fs::directory_iterator(user_folder(), no_folder)) {
    // Skip hidden files, such as an editor's lock or swap file.
    if (!is_profile_file(file) || file.path().filename().string().starts_with('.')) continue;
    auto entry = entry_of(file);
    if (const auto twin = std::ranges::find_if(entries, named(entry.name)); twin != entries.end()) {
      throw Failure(Code::invalid, printable(fmt::format("{} and {} are the same profile; keep one",
                                                         twin->file, entry.file)));
    }
    entries.push_back(std::move(entry));
  }
  std::ranges::sort(entries, {}, &ProfileEntry::name);
  for (const auto& builtin : builtin_profiles()) {
    const std::string name(builtin.name);
    if (std::ranges::none_of(entries, named(name))) entries.push_back({name, builtin.toml});
  }
  return entries;
}

ProfileEntry find_profile(const std::string& name) {
  if (is_profile_file(name)) return entry_of(name);
  const auto entries = list_profiles();
  if (const auto found = std::ranges::find_if(entries, named(name)); found != entries.end()) return *found;
  Strings names;
  for (const auto& entry : entries) names.push_back(entry.name);
  throw Failure(Code::invalid,
                printable(fmt::format("there is no profile \"{}\"; use one of {}, or write {}", name,
                                      fmt::join(names, ", "), (user_folder() / (name + ".toml")).string())));
}

std::vector<ProfileText> profile_texts(const ProfileEntry& entry) {
  std::vector<ProfileText> texts;
  if (!entry.builtin.empty()) texts.push_back({"built-in " + entry.name, std::string(entry.builtin)});
  if (entry.file.empty()) return texts;
  std::error_code error;
  auto toml = fs::is_regular_file(entry.file, error) ? read_file(entry.file) : std::nullopt;
  if (!toml) {
    const auto why = error ? error.message() : "it is not a file that you may read";
    throw Failure(Code::invalid, printable(fmt::format("cannot read the profile {}: {}", entry.file, why)));
  }
  texts.push_back({entry.file, std::move(*toml)});
  /// A NUL suggests UTF-16, which some editors save. toml++ reports other invalid UTF-8 itself.
  if (texts.back().toml.find('\0') != std::string::npos) {
    throw Failure(Code::invalid, printable(entry.file) + ":1: it is not UTF-8 text; save it as UTF-8");
  }
  return texts;
}

Profile load_profile(const ProfileEntry& entry) { return parse_profile(entry.name, profile_texts(entry)); }

}  // namespace tabq::agents
