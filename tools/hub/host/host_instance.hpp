/// The instance in which one checkout's workers serve one tab of a hub. It is a state directory inside the
/// user's, so the hub's ids never meet those of a local tab. Every function may throw a Failure.
#pragma once

#include <optional>
#include <string>

#include "tabq/tabq.hpp"

namespace tabq::hub {

struct HostInstance {
  std::string state_dir;
  std::string tab;
  std::string checkout;  ///< The root of the checkout or, with --in-place, the directory.

  /// Makes the instance if need be.
  static HostInstance make(const std::string& tab, const std::string& uid, const std::string& checkout,
                           const std::string& remote);
  /// The instances of this user that serve the named tab or, with no name, that directory. Those in which a
  /// command runs come first, and then the latest.
  static std::vector<HostInstance> find(const std::optional<std::string>& tab, const std::string& directory);

  /// The file that a command locks while it keeps the hub and the ring in step.
  [[nodiscard]] std::string lock_path() const { return state_dir + "/link.lock"; }
  [[nodiscard]] bool is_running() const;
  /// Makes it the instance of this process and of all that it starts, which then use no hub.
  void enter() const;
  /// Ends its broker, unless some client still has the tab open.
  void stop_if_unused() const noexcept;
};

/// Gives a host's tab the settings that `tabq set` has given the user's own tab of that name, if any.
void copy_settings(const std::vector<Setting>& settings, Tab& to);

}  // namespace tabq::hub
