/// The bridge between an iceoryx topic and a tab. It is a process of its own, as iceoryx aborts its host.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "daemon.hpp"
#include "tabq/tabq.hpp"

namespace tabq::bridge {

/// The longest that a wait goes without looking at Daemon::stopping().
inline constexpr Millis tick{200};
/// For what gives nothing to wait on: a subscriber, a free chunk, room on the file system.
inline constexpr Millis retry_period{10};

struct Route {
  std::string name;                  ///< SERVICE/INSTANCE/EVENT
  std::array<std::string, 3> parts;  ///< The same, split.
  bool push_back = false;
  std::optional<std::size_t> max_items;
};

/// These run until the daemon says to stop, and then say how much they carried.
void carry_inward(const Route& route, Tab& tab, const Daemon& daemon);
void carry_outward(const Route& route, Tab& tab, const Daemon& daemon);

}  // namespace tabq::bridge
