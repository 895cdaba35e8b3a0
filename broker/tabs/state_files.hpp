/// Locks, lists and cleans up the files of a state directory.
///
/// A tab's stem is the part of its files' names that comes from the tab's name: see file_stem().
#pragma once

#include <functional>
#include <set>

#include "runtime_dir.hpp"
#include "tabq/types.hpp"

namespace tabq::broker {

/// Makes the broker's lock file. Call it before writing anything else to the directory. Throws Code::refused
/// if tabq has not used the directory yet, and the broker would overwrite a file in it.
void adopt_directory(const StateDir& state);

/// Takes the lock that a process needs to write journals. The lock lasts until both the result and `state`
/// are closed. Throws Code::conflict if another process has it.
Fd lock_state_dir(const StateDir& state);

/// Returns the stems of the tabs that have a journal.
std::vector<std::string> journal_stems(const StateDir& state);

/// Returns a tab's name from its journal. If damage has made the name unreadable, returns the stem.
std::string tab_name(const StateDir& state, const std::string& stem);

/// Deletes the half-written journals and segments that a killed broker left.
void remove_temp_files(const StateDir& state, const RuntimeDir& runtime);

/// Deletes agents' saved output once it expires: a runner sets the file's modification time to its expiry.
/// Only files named after one of `run_ids()` are deleted, because the user may keep others in the folder.
void remove_expired_output(const StateDir& state, const std::function<std::set<std::string>()>& run_ids);

/// Deletes the files that runners made for the tab that has these attributes.
void remove_run_files(const StateDir& state, const Attributes& attributes);

}  // namespace tabq::broker
