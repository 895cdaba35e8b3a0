/// Brings what a hub's workers have left into the scratch instance, where the review looks for it.
#pragma once

#include "tools/hub/view/hub_view.hpp"

namespace tabq::cli {

/// Fetches the results into the checkout around the working directory. If it does not have that remote, and
/// some result is a commit, this throws if they are `required`, and otherwise says so.
void fetch_results(hub::HubView& view, hub::HubView::ViewedTab& tab, const std::string& remote,
                   bool required);

}  // namespace tabq::cli
