/// Opens the tab that a command line selects, and syncs changes to it.
#pragma once

#include <functional>
#include <optional>

#include "args.hpp"
#include "config.hpp"

namespace tabq::cli {

/// Returns the name from -t, or else from TABQ_TAB, if either is set.
std::optional<std::string> named_tab(const Args& args);
/// Opens the named tab, or else this checkout's. Throws if the tab does not exist.
Tab open_tab(const Args& args);
/// Like open_tab(), but creates a missing tab and applies config.toml. A bad file throws before either.
Tab open_or_create_tab(const Args& args);
/// Like open_or_create_tab(), but does not read config.toml, so a bad file cannot stop the verb.
Tab open_or_create_tab_without_config(const Args& args);
/// Like open_tab(), but returns nullopt if the tab does not exist.
std::optional<Tab> find_tab(const Args& args);

/// Throws if the named tab has this checkout's name, but belongs to another checkout of the same name.
void refuse_other_checkouts_tab(const Args& args);

/// Calls `use` on the tab, creating the tab if need be, and applying config.toml. If `use` throws for bad
/// input, a tab that was just created is dropped again, unless another client has begun to use it.
void with_tab(const Args& args, const std::function<void(Tab&)>& use, OtherFile other = OtherFile::keep);

/// Waits until the tab's changes are on disk. If that fails, the error says that they are still in effect.
void sync_tab(Tab& tab);

/// Warns on standard error if no agent runs in the tab.
void note_missing_agent(Tab& tab);

}  // namespace tabq::cli
