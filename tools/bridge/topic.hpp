#pragma once

#include <iceoryx_posh/capro/service_description.hpp>

#include "bridge.hpp"

namespace tabq::bridge {

inline iox::capro::ServiceDescription topic_of(const Route& route) {
  const auto part = [&](std::size_t index) {
    return iox::capro::IdString_t(iox::cxx::TruncateToCapacity, route.parts.at(index));
  };
  return {part(0), part(1), part(2)};
}

}  // namespace tabq::bridge
