/// The bridge between an iceoryx topic and a tab. It is a separate program, because iceoryx aborts the
/// process on an error.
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
/// The polling period for what has no event: a subscriber, a free chunk, or space on the file system.
inline constexpr Millis retry_period{10};

struct Route {
  std::string name;  ///< SERVICE/INSTANCE/EVENT
  iox::capro::ServiceDescription topic;
  bool push_back = false;
  std::optional<std::size_t> max_items;
};

/// Each runs until roudi.stopping(), and then logs how much it transferred.
void topic_to_tab(const Route& route, Tab& tab, const RoudiConnection& roudi);
void tab_to_topic(const Route& route, Tab& tab, const RoudiConnection& roudi);

}  // namespace tabq::bridge
