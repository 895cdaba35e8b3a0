/// Copies items between a hub and a ring, under the ids that the hub gave them.
#pragma once

#include "clients/cpp/handle.hpp"
#include "tools/hub/backlog/change.hpp"

namespace tabq::hub {

/// Runs `work` with the tab locked. Throws a Failure.
inline void with_lock(Tab& tab, const std::function<void(queue::Txn&)>& work) {
  client::call<void>(client::handle_of(tab), work).value();
}

/// Stores the item, in place of any that has its id. `claimer` is the slot that has it, if it is active.
/// Commits.
void put_item(queue::Txn& t, const StoredItem& item, u32 claimer = 0);

/// The item as a hub stores it: without the progress of its --after, which each ring works out for itself.
StoredItem stored_item(const queue::Txn& t, const queue::Record& record);
Turn logged_turn(const queue::Txn& t, u64 number);

}  // namespace tabq::hub
