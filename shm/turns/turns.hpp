/// Turns: what a tab's owner does.
#pragma once

#include "steer.hpp"
#include "steps.hpp"
#include "verdict.hpp"

namespace tabq::queue {

/// The caller holds the tab's lock in the state directory, so any earlier owner is gone.
void own(Txn& t, const OwnOptions& options);
/// Ends the run, whoever owns it. An active item stops as `exited`.
void end_run(Txn& t);
/// Carries a live owner's state over from the tab's previous segment.
void resume_run(Txn& t, Agent agent, Id current);
/// Code::conflict unless the caller owns the tab.
void check_owner(const Txn& t);

bool report(Txn& t, Signal signal, const Report& report);
void report(Txn& t, Screen screen, std::string_view note = {});
void report(Txn& t, Keys keys);

Next next(Txn& t, const NextOptions& options, Uncopied* uncopied = nullptr);
void mark_sent(Txn& t, Id id, Sent as);
void settle(Txn& t, Id id, Outcome outcome, std::string_view detail);
bool follow_up(Txn& t, Id id, Time at);
/// Queues again an item that the caller claimed, or took with next().
void release(Txn& t, Id id);

}  // namespace tabq::queue
