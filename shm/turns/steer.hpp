/// What any client may do to the flow of turns.
#pragma once

#include "shm/queue/store.hpp"

namespace tabq::queue {

/// Code::not_found if there is none.
Found stopped_item(const Txn& t);

Id retry(Txn& t);
Id skip(Txn& t);
/// Also takes back each now() that came before it.
void pause(Txn& t, std::string_view notice = {});
/// `turn` is the holds `bad-turn` and `question`.
enum class Lift : u8 { both, pause, turn };
void resume(Txn& t, Lift lift = Lift::both);
Id push_canned(Txn& t, int number);
void set_editing(Txn& t, u32 slot, bool on);

}  // namespace tabq::queue
