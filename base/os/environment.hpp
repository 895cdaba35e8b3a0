/// Reads this process's environment variables.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tabq {

/// Returns a variable's value, or "" if it is unset.
std::string environment(const char* name);

/// Returns every variable as NAME=VALUE, except those in `names`.
std::vector<std::string> environment_without(const std::vector<std::string_view>& names = {});

/// Returns every variable as NAME=VALUE, with the entries of `overrides` in place of any of the same name.
std::vector<std::string> environment_with(const std::vector<std::string>& overrides);

}  // namespace tabq
