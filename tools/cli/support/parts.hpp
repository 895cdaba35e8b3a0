/// Finds and starts the optional parts that are installed with tabq: the popup, the web panel and the bridge.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cli_common/args.hpp"

namespace tabq::cli {

using Words = std::vector<std::string>;

/// Returns the folder of this program, with symbolic links resolved.
std::filesystem::path own_folder();
/// Returns the first of `places` that exists. Each is relative to the build folder or the install prefix.
std::optional<std::string> find_part(std::initializer_list<std::string_view> places);
/// Whether the command can be run and exits 0. Its output is discarded.
bool succeeds(const Words& command);
/// Executes `command` in place of this process, with the options of `args` appended and TABQ_PROGRAM naming
/// this tabq. `needs` is what the error says to install.
[[noreturn]] void exec_part(Words command, const Args& args, std::string_view needs);

}  // namespace tabq::cli
