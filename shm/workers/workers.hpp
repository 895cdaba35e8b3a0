/// The operations of workers: clients that each take one item at a time, by the same rules as an owner. A
/// worker's item is a claim that is never queued again unasked. Most of these are the Tab methods of the same
/// name; see tabq.hpp.
#pragma once

#include "shm/queue/store.hpp"

namespace tabq::queue {

inline bool is_worker(const Txn& t) { return t.q.client[t.slot].worker != 0; }
/// The caller's record. Throws Code::conflict unless it is a worker.
WorkerState& own_worker(const Txn& t);
/// Throws Code::conflict unless the caller is the worker of that item.
Found own_item(const Txn& t, Id id);
/// Null if no worker has the item.
WorkerState* worker_of(const Txn& t, const Record& item);
/// These two do not commit. store_tags() frees a block, so no allocation may follow it before the commit.
void store_worker(Txn& t, WorkerState& place, const WorkerState& worker);
void store_tags(Txn& t, const Found& item, const Attributes& tags);

/// Makes the client in that slot a worker. Does not commit.
void add_worker(Txn& t, u32 slot, const WorkerState& worker);
/// The caller must have a shared lock on the tab's lock file, which proves that any earlier owner is gone.
void join_workers(Txn& t, const WorkerOptions& options);
/// Restores a live worker, with its item if that is still cut off, after the tab has been rebuilt.
void rejoin_workers(Txn& t, WorkerState worker);
/// If the client is a worker, it stops being one, and its item is set aside as `exited`.
void end_worker(Txn& t, u32 slot);

/// Tab::next(), settle() and release(), for a worker.
Next take_item(Txn& t, const NextOptions& options);
void settle_item(Txn& t, Id id, Outcome outcome, std::string_view detail);
void put_back_item(Txn& t, Id id);

Item take_over(Txn& t, const Turn& turn);
bool report_activity(Txn& t, Activity activity, std::string_view note, std::optional<Time> until);
WorkerOrders orders(Txn& t);
void add_usage(Txn& t, const Usage& usage);
std::optional<FollowUp> plan_follow_up(Txn& t, Outcome outcome, std::string_view detail);

// For any client.

void cancel(Txn& t, Id id, bool aside = false);
std::size_t dismiss_workers(Txn& t);
bool has_work(Txn& t);
/// How many workers would take an item now.
std::size_t free_workers(Txn& t);

}  // namespace tabq::queue
