/// Tells apart git checkouts whose folders have the same name, for a tab that is opened by that name.
#pragma once

#include "tabq/tabq.hpp"

namespace tabq {

/// Binds the tab to the checkout around `directory` (see Tab::open_directory()), if that has the tab's name
/// and no other existing checkout has the tab. Returns the path of such another one, if it has the same name.
Result<std::optional<std::string>> bind_to_checkout(std::string_view tab, const std::string& directory,
                                                    const Instance& instance = {});

}  // namespace tabq
