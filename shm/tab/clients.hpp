/// Clients' slots. A client lives for as long as it holds the lock on its slot's byte of the segment file.
/// Whatever a dead one held goes back through the same steps as when it leaves by itself.
#pragma once

#include "shm/queue/txn.hpp"

namespace tabq::queue {

/// Takes a slot through `liveness`: a descriptor of the segment that is never mapped or shared.
/// Code::full at limits::clients.
u32 join(Txn& t, const Fd& liveness);

/// Gives up the slot's claims, its editing hold and its ownership. Its views stay.
void release_roles(Txn& t, u32 slot);
/// Frees the slot and all that it holds.
void free_slot(Txn& t, u32 slot);

/// Vacates the slots of all dead clients.
void reap(Txn& t);
/// Vacates those that would hold the tab if they were dead: its owner and its editors.
void reap_owner_and_editors(Txn& t);
/// Whether reap() would find one. It needs no lock.
bool has_dead_client(const ring::Segment& segment);
bool has_live_client(const Fd& segment_file);

}  // namespace tabq::queue
