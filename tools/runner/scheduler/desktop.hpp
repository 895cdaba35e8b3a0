/// Notifications on the desktop, through org.freedesktop.Notifications on the user's session bus.
#pragma once

#include <optional>
#include <string_view>

#include "command.hpp"

namespace tabq::runner {

/// The command that shows one, or nothing if the environment names no session bus. Both texts must be safe to
/// print, and are shown as they are.
std::optional<Command::Spec> desktop_notification(std::string_view title, std::string_view text);

}  // namespace tabq::runner
