/// How a workspace is set up for an item's commands, both by a worker and by `tabq reject`.
#pragma once

#include <filesystem>
#include <iterator>
#include <sstream>

#include "tabq/tabq.hpp"

namespace tabq::runner {

/// The setting `copy`. Throws a Failure.
inline std::vector<std::string> copy_patterns(Tab& tab) {
  std::istringstream words(tab.setting("copy").value());
  return {std::istream_iterator<std::string>(words), {}};
}

/// Returns where an item runs: in the same subfolder of the checkout as `tabq work` was started in. Makes
/// that folder, which may have no tracked file.
inline std::string working_directory(const std::filesystem::path& checkout, std::string_view subfolder) {
  const auto directory = (checkout / subfolder / "").parent_path();
  std::filesystem::create_directories(directory);
  return directory;
}

}  // namespace tabq::runner
