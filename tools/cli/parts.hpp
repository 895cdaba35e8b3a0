/// Finding and starting the parts that came with this tabq. docs/install.md has the layouts.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tabq::cli {

using Words = std::vector<std::string>;

/// The folder that holds this program, whatever link it was run through.
std::filesystem::path own_folder();
/// The first of `places` that exists, each relative to the build folder or the install prefix.
std::optional<std::string> find_part(std::initializer_list<std::string_view> places);
/// Whether the command can be run and exits 0. Its output is discarded.
bool succeeds(const Words& command);
/// Replaces this process, with TABQ_PROGRAM naming this tabq. `needs` is what to install if that fails.
[[noreturn]] void become(const Words& command, std::string_view needs);

}  // namespace tabq::cli
