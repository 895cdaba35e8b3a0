/// Keeps a tab that is opened by name apart from other checkouts of that name. See Tab::open_directory().
#pragma once

#include "tabq/tabq.hpp"

namespace tabq {

/// Does nothing unless the checkout around `directory` has the same name as the tab. Then the tab becomes
/// that checkout's, unless it belongs to another that still exists. Returns the path of that other one, if it
/// has this name too.
Result<std::optional<std::string>> bind_to_checkout(std::string_view tab, const std::string& directory,
                                                    const Instance& instance = {});

}  // namespace tabq
