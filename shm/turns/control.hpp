/// How any client controls what is sent. Most of these are the Tab methods of the same name; see tabq.hpp.
#pragma once

#include "shm/queue/store.hpp"

namespace tabq::queue {

Id retry(Txn& t);
Id skip(Txn& t);
/// Also makes every item not urgent. A `notice` says why tabq itself has paused the tab.
void pause(Txn& t, std::string_view notice = {});
/// What resume() ends: the pause, the holds that a turn has left (`bad-turn` and `question`), or both.
enum class ResumeScope : u8 { both, pause, turn_holds };
void resume(Txn& t, ResumeScope scope = ResumeScope::both);
Id push_canned(Txn& t, int number);
void set_editing(Txn& t, u32 slot, bool on);
/// See Tab::act(). An undo overwrites the client's list of staged items.
u64 act(Txn& t, const Action& action);

}  // namespace tabq::queue
