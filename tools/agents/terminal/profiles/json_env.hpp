/// Merges the JSON of a profile's launch.json_env into the JSON that the user has in the same variable.
#pragma once

#include <optional>
#include <string>

namespace tabq::agents {

/// Merges two JSON objects recursively. Arrays are joined, and any other conflict keeps the user's value.
/// Each "{folder}" in `profile_json` becomes `folder`. Returns nullopt if either text is not a JSON object.
std::optional<std::string> merge_json_env(const std::string& user_json, const std::string& profile_json,
                                          const std::string& folder = {});

}  // namespace tabq::agents
