/// Opens the tab that a command line selects, and syncs changes to it.
#pragma once

#include <functional>
#include <optional>

#include "args.hpp"
#include "config.hpp"

namespace tabq::cli {

/// What the functions below need of a hub, while a verb runs on one. The verb's tabs are then copies, in an
/// instance of its own. Every function may throw a Failure.
class HubTabs {
 public:
  enum class Results : std::uint8_t { if_at_hand, required };

  virtual ~HubTabs() = default;
  /// Copies the named tab, or else this checkout's, if the hub has it. Returns its name.
  virtual std::string load(const std::optional<std::string>& name) = 0;
  /// Copies every tab, and returns their names.
  virtual std::vector<std::string> names() = 0;
  /// Fetches the tab's commits, and the records that a review needs.
  virtual void load_results(Tab& tab, Results results) = 0;
  /// Keeps the copies up to date from now on. The verb must change nothing.
  virtual void follow() = 0;
  /// Sends the hub all that the verb has changed in the tab. Call it once. Throws Overtaken.
  virtual void store(Tab& tab) = 0;
  /// The command that brings back what store() has removed.
  virtual std::string way_back() = 0;

  /// What store() cannot tell from the tab.
  std::optional<bool> pause;
  bool accepts = false;
};

/// Null unless the verb runs on a hub.
HubTabs* hub_tabs();
void set_hub_tabs(HubTabs* tabs);

/// Another machine has changed the same part of a hub's tab first, so the change was not made.
struct Overtaken {};
/// Calls `change`, which opens its tab and syncs it, until it is not overtaken.
void until_stored(const std::function<void()>& change);

/// These two are list_tabs() and Tab::open(), but for a hub too.
std::vector<std::string> tab_names();
Result<Tab> open_existing(const std::string& name);

/// Returns the name from -t, or else from TABQ_TAB, if either is set.
std::optional<std::string> named_tab(const Args& args);
/// Opens the named tab, or else this checkout's. Throws if the tab does not exist.
Tab open_tab(const Args& args);
/// Like open_tab(), for a verb that reads or changes the results of workers.
Tab open_tab_with_results(const Args& args, HubTabs::Results results = HubTabs::Results::if_at_hand);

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

/// Waits until the tab's changes are on disk, or on the hub. If the disk fails, the error says that they are
/// still in effect.
void sync_tab(Tab& tab);

/// Warns on standard error if no agent runs in the tab.
void note_missing_agent(Tab& tab);

}  // namespace tabq::cli
