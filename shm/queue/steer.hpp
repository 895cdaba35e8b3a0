/// What any client may do to the flow of turns.
#pragma once

#include "queue/store.hpp"

namespace tabq::queue {

Id retry(Txn& t);
Id skip(Txn& t);
void pause(Txn& t, std::string_view notice = {});
void resume(Txn& t);
void set_editing(Txn& t, u32 slot, bool on);

}  // namespace tabq::queue
