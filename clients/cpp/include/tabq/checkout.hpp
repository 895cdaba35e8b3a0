/// Tells apart git checkouts whose folders have the same name, for a tab that is opened by that name.
#pragma once

#include "tabq/tabq.hpp"

namespace tabq {

/// The name that Tab::open_directory() gives the first checkout, or directory, of its name.
std::string default_tab_name(const std::string& directory);

/// Binds the tab to the checkout around `directory` (see Tab::open_directory()), if the two have the same
/// name and the tab belongs to no other checkout. If it belongs to another of that name, returns that path.
Result<std::optional<std::string>> bind_to_checkout(std::string_view tab, const std::string& directory,
                                                    const Instance& instance = {});

}  // namespace tabq
