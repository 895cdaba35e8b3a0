/// Reads a tab's status. The sentences in it (reason, fix, excerpt) are added by the client's hold_text.cpp.
#pragma once

#include "shm/queue/txn.hpp"

namespace tabq::queue {

/// Calls advance() first, so it may change the tab.
Status status(Txn& t);

}  // namespace tabq::queue
