/// What a person can do about a status, as data, and doing it only while it is still what they saw.
#pragma once

#include "shm/queue/store.hpp"

namespace tabq::queue {

/// `status` is the tab's at this moment, and complete but for these.
std::vector<Action> actions_for(const Txn& t, const Status& status);

/// See Tab::act(). An undo uses the client's stage.
u64 act(Txn& t, const Action& action);

}  // namespace tabq::queue
