/// A tab's status, with each hold's reason and its way out in the words that every view shows.
#pragma once

#include "shm/queue/txn.hpp"

namespace tabq::queue {

Status status(Txn& t);

}  // namespace tabq::queue
