/// Finds and loads profiles. A user's file with a built-in profile's name is layered over that profile, key
/// by key; any other file adds a profile. Errors are thrown as a Failure that names the file.
#pragma once

#include "profile.hpp"

namespace tabq::agents {

struct BuiltinProfile {
  std::string_view name;
  std::string_view toml;
};
std::span<const BuiltinProfile> builtin_profiles();

struct ProfileEntry {
  std::string name;
  std::string_view builtin;  ///< The built-in TOML, or empty if there is none.
  std::string file;          ///< The path of the user's file, or empty if there is none.
};

/// Profiles that have a user's file come first, and so win if two profiles list the same program.
std::vector<ProfileEntry> list_profiles();
/// Finds a profile by name, in any letter case, or by the path of a file that ends in .toml.
ProfileEntry find_profile(const std::string& name);
std::vector<ProfileText> profile_texts(const ProfileEntry& entry);
Profile load_profile(const ProfileEntry& entry);
inline Profile load_profile(const std::string& name) { return load_profile(find_profile(name)); }

}  // namespace tabq::agents
