/// Marks an instance whose tab stands for one on a hub. Its results are then at a git remote.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tabq::runner {

/// An item that came from the hub has this attribute. No other may run, as its id would be another item's.
inline constexpr std::string_view claim_tag = "hub.claim";
/// A worker sets this, and it is removed once the hub has said that the item is still this host's.
inline constexpr std::string_view confirm_tag = "hub.confirm";
/// The item's kept work was not at the remote when it was set aside.
inline constexpr std::string_view unsent_tag = "work.unsent";

struct HubTab {
  std::string uid;     ///< Tells the tab from every other of its name.
  std::string remote;  ///< The name of the git remote.
};

/// That of this process's instance. Nothing in the user's own.
std::optional<HubTab> hub_tab();
/// Throws a Failure.
void set_hub_tab(const std::string& state_dir, const HubTab& tab);

}  // namespace tabq::runner
