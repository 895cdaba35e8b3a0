/// Changing the items that wait.
#pragma once

#include <span>

#include "store.hpp"

namespace tabq::queue {

void edit(Txn& t, Id id, std::string_view data, std::optional<Revision> if_revision);
void move(Txn& t, Id id, std::size_t position);
void annotate(Txn& t, Id id, std::string_view tag, std::optional<std::string_view> value);
std::size_t remove(Txn& t, std::span<const Id> ids);
Id merge(Txn& t, std::span<const Id> ids);
std::size_t clear(Txn& t);
void park(Txn& t, Id id, bool parked);
void make_urgent(Txn& t, Id id);
void reschedule(Txn& t, Id id, std::optional<Time> due_at);

/// Stores the item with a new block, and returns the old one to abandon. Does not commit.
Block rewrite(Txn& t, Found item, std::string_view data, std::string_view tags);
/// Makes the removal of these items the BulkChange. Does not commit.
void plan_removal(Txn& t, std::span<const Id> ids);
/// Sorted, each once.
std::vector<Id> distinct(std::span<const Id> ids);

/// The item, or Code::conflict if it is active or stopped. `verb` is for the message.
Found get_pending(const Txn& t, Id id, std::string_view verb);

struct Totals {
  u64 items = 0;
  u64 bytes = 0;
};
/// Of the active and stopped items.
Totals active_or_stopped_totals(const Txn& t);

}  // namespace tabq::queue
