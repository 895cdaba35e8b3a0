/// Changing and removing queued items. The calls of the same names in tabq/tabq.hpp describe these.
#pragma once

#include <span>

#include "store.hpp"

namespace tabq::queue {

void edit(Txn& t, Id id, std::string_view data, std::optional<Revision> if_revision);
void amend(Txn& t, Id id, const ItemChange& change);
void move(Txn& t, Id id, std::size_t position);
void annotate(Txn& t, Id id, std::string_view tag, std::optional<std::string_view> value);
std::size_t remove(Txn& t, std::span<const Id> ids);
Id merge(Txn& t, std::span<const Id> ids);
std::size_t clear(Txn& t);
void park(Txn& t, Id id, bool parked);
void make_urgent(Txn& t, Id id);
void reschedule(Txn& t, Id id, std::optional<Time> due_at);

/// Stores the item with a new block, and returns the old one for ring::release_block(). Does not commit.
Block rewrite(Txn& t, Found item, std::string_view data, std::string_view tags);
/// Records the removal of these items as the BulkChange. Does not commit.
void plan_removal(Txn& t, std::span<const Id> ids);
/// The ids, sorted and without duplicates.
std::vector<Id> distinct(std::span<const Id> ids);

/// Returns a queued or parked item. Throws Code::conflict, with `verb` in the message, for any other.
Found get_pending(const Txn& t, Id id, std::string_view verb);

Totals totals_after_clear(const Txn& t);

}  // namespace tabq::queue
