/// Lists the actions that a view offers for a tab's status, such as retry or skip, and carries one out.
/// An action names the revision that the person saw, and is refused if its item has changed since.
#pragma once

#include "shm/queue/store.hpp"

namespace tabq::queue {

/// `status` must be the tab's present status, with all fields set but `actions`.
std::vector<Action> actions_for(const Txn& t, const Status& status);

/// See Tab::act(). An undo overwrites the client's list of staged items.
u64 act(Txn& t, const Action& action);

}  // namespace tabq::queue
