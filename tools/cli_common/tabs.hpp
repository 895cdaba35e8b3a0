/// Which tab a verb means, and making its change last.
#pragma once

#include <functional>
#include <optional>

#include "args.hpp"
#include "config.hpp"

namespace tabq::cli {

/// The name in -t, or else in TABQ_TAB.
std::optional<std::string> named_tab(const Args& args);
/// The named tab, or else this directory's. Throws if it does not exist.
Tab open_tab(const Args& args);
/// Also gives the tab its defaults. A fault in config.toml is refused before any tab is made.
Tab open_or_create_tab(const Args& args);
/// For a verb that must work whatever is in config.toml.
Tab open_or_create_bare_tab(const Args& args);
/// Empty if the tab does not exist.
std::optional<Tab> find_tab(const Args& args);

/// Makes the settings in config.toml the tab's defaults.
void apply_config(Tab& tab, OtherFile other = OtherFile::keep);
/// Throws if the named tab has this checkout's name, and belongs to another checkout of that name.
void refuse_other_checkouts_tab(const Args& args);

/// For input that only an open tab can judge. Calls `use` on the tab, creating it if need be. If `use`
/// refuses the input, a tab that was made for it is dropped, unless it has come into use meanwhile.
Exit try_on_tab(const Args& args, const std::function<Exit(Tab&)>& use, OtherFile other = OtherFile::keep);

/// Syncs the tab. On failure the message says that the change itself stands.
Exit commit(Tab& tab);

/// Says so on standard error if nothing would send the tab's items.
void note_missing_agent(Tab& tab);

}  // namespace tabq::cli
