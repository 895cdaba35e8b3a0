/// The profiles that there are: the built-in ones, and the user's files, which add to them or override keys.
#pragma once

#include <optional>

#include "profile.hpp"

namespace tabq::agents {

struct BuiltinProfile {
  std::string_view name;
  std::string_view toml;
};
std::span<const BuiltinProfile> builtin_profiles();

struct ProfileEntry {
  std::string name;
  std::string_view builtin;  ///< Its text, if it has one.
  std::string file;          ///< The user's, if they have one.
};

// These throw a Failure that names the file and line of a fault.

/// Those with a file of the user's come first, so that they win a program that two profiles list.
std::vector<ProfileEntry> list_profiles();
/// By name in any letter case, or by the path of a file that ends in .toml.
ProfileEntry find_profile(const std::string& name);
std::vector<ProfileText> profile_texts(const ProfileEntry& entry);
Profile load_profile(const ProfileEntry& entry);
inline Profile load_profile(const std::string& name) { return load_profile(find_profile(name)); }

}  // namespace tabq::agents
