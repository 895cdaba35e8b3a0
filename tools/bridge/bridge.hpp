/// Copies messages between a tab and a topic: a named publish/subscribe channel of the iceoryx library. The
/// bridge is a separate program, because iceoryx aborts the process on an error.
#pragma once

#include <cstddef>
#include <iceoryx_posh/capro/service_description.hpp>
#include <optional>
#include <string>

#include "roudi_connection.hpp"
#include "tabq/tabq.hpp"

namespace tabq::bridge {

/// The longest wait between checks of RoudiConnection::stopping().
inline constexpr Millis stop_check_period{200};
/// How often to poll for what raises no event: a subscriber, a free iceoryx buffer, or room in the tab.
inline constexpr Millis retry_period{10};

struct Route {
  std::string name;  ///< SERVICE/INSTANCE/EVENT
  iox::capro::ServiceDescription topic;
  bool backpressure = false;  ///< Make publishers wait when the tab is full, so that nothing is lost.
  std::optional<std::size_t> max_items;
};

/// Each runs until roudi.stopping(), and then logs how much it transferred.
void topic_to_tab(const Route& route, Tab& tab, const RoudiConnection& roudi);
void tab_to_topic(const Route& route, Tab& tab, const RoudiConnection& roudi);

}  // namespace tabq::bridge
