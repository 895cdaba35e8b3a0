/// Notifications on the desktop, through org.freedesktop.Notifications on the user's session bus.
#pragma once

#include <optional>
#include <string_view>

#include "command.hpp"

namespace tabq::runner {

/// Returns the command that shows a notification, or nullopt if the environment names no session bus. Both
/// texts must be safe to print, and are shown literally.
std::optional<Command::Spec> desktop_notification(std::string_view title, std::string_view text);

}  // namespace tabq::runner
