#pragma once
#include "hook_server.hpp"
namespace tabq::agents {
struct Event : HookEvent {
  Event(std::string name) : HookEvent{std::move(name)} {}
  static constexpr std::string_view tried = try_tool;
};
inline void send_event(const Event& event) { send_hook_event(event); }
}  // namespace tabq::agents
