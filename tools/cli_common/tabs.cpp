#include "tabs.hpp"

#include <filesystem>
#include <random>
#include <thread>

#include "jobs.hpp"
#include "output.hpp"
#include "tabq/checkout.hpp"
#include "workers.hpp"

namespace tabq::cli {
namespace {

constexpr std::chrono::seconds sync_timeout{60};

HubTabs* current_hub_tabs = nullptr;

/// If the tab has the name of the current checkout, makes it that checkout's default tab. If the tab already
/// belongs to another checkout, returns that checkout's path.
std::optional<std::string> bind_here(const Tab& tab) {
  std::error_code deleted;
  const auto directory = std::filesystem::current_path(deleted);
  return deleted ? std::nullopt : bind_to_checkout(tab.name(), directory).value();
}

Result<Tab> open(const Args& args, bool create) {
  const OpenOptions options{.create = create, .spin = Spin::never};
  if (hub_tabs() != nullptr) return Tab::open(hub_tabs()->load(named_tab(args)), options);
  if (const auto name = named_tab(args)) return Tab::open(*name, options);
  return Tab::open_directory(std::filesystem::current_path(), options);
}

}  // namespace

HubTabs* hub_tabs() { return current_hub_tabs; }

void set_hub_tabs(HubTabs* tabs) { current_hub_tabs = tabs; }

void until_stored(const std::function<void()>& change) {
  const auto deadline = std::chrono::steady_clock::now() + sync_timeout;
  for (Millis longest{10};; longest = std::min(2 * longest, Millis(1000))) {
    try {
      return change();
    } catch (const Overtaken&) {
      if (std::chrono::steady_clock::now() >= deadline)
        throw Failure(Code::busy, "nothing was changed, as other machines keep changing the tab first");
      // At random, so that the same two do not meet again.
      std::this_thread::sleep_for(Millis(std::random_device()() % longest.count()));
    }
  }
}

std::vector<std::string> tab_names() {
  return hub_tabs() != nullptr ? hub_tabs()->names() : list_tabs().value();
}

Result<Tab> open_existing(const std::string& name) {
  return Tab::open(hub_tabs() != nullptr ? hub_tabs()->load(name) : name,
                   {.create = false, .spin = Spin::never});
}

std::optional<std::string> named_tab(const Args& args) {
  if (args.has(tab_option)) return args.text(tab_option);
  if (auto name = environment("TABQ_TAB"); !name.empty()) return name;
  return {};
}

Tab open_tab(const Args& args) {
  auto tab = open(args, false);
  if (tab.ok() || tab.error().code != Code::not_found) return std::move(tab).value();
  throw Failure(Code::not_found, tab.error().message +
                                     "; `tabq add` or `tabq run` makes it, and `tabq status` lists the tabs");
}

Tab open_tab_with_results(const Args& args, HubTabs::Results results) {
  Tab tab = open_tab(args);
  if (hub_tabs() != nullptr) hub_tabs()->load_results(tab, results);
  return tab;
}

Tab open_or_create_tab(const Args& args) {
  Config::get();
  auto tab = open_or_create_tab_without_config(args);
  Config::get().apply(tab);
  return tab;
}

Tab open_or_create_tab_without_config(const Args& args) {
  auto tab = open(args, true).value();
  if (named_tab(args)) bind_here(tab);
  return tab;
}

std::optional<Tab> find_tab(const Args& args) {
  auto tab = open(args, false);
  if (!tab.ok() && tab.error().code == Code::not_found) return {};
  return std::move(tab).value();
}

void refuse_other_checkouts_tab(const Args& args) {
  const auto tab = named_tab(args) ? find_tab(args) : std::nullopt;
  if (const auto other = tab ? bind_here(*tab) : std::nullopt) {
    throw Failure(Code::conflict,
                  "tab " + in_quotes(tab->name()) + " belongs to the checkout " + printable(*other) +
                      ", whose items would run here; name another tab, or none for this checkout's own");
  }
}

void with_tab(const Args& args, const std::function<void(Tab&)>& use, OtherFile other) {
  Config::get();
  if (auto found = find_tab(args)) {
    if (named_tab(args)) bind_here(*found);
    Config::get().apply(*found, other);
    return use(*found);
  }
  auto tab = open_or_create_tab(args);
  try {
    use(tab);
  } catch (const Failure& failure) {
    if (failure.code() == Code::invalid) (void)drop_tab(tab.name(), false);
    throw;
  }
}

void sync_tab(Tab& tab) {
  if (hub_tabs() != nullptr) return hub_tabs()->store(tab);
  const auto synced = tab.sync(sync_timeout);
  if (synced.ok()) return;
  const auto& error = synced.error();
  if (error.code == Code::lost || error.code == Code::not_found) throw Failure(error);
  throw Failure(error.code, "the change is made, but is not on disk: " + error.message);
}

void note_missing_agent(Tab& tab) {
  auto status = tab.status();
  if (!status.ok() || has_agent(status.value()) || status.value().consumers != 0) return;
  if (lacks_consumer(status.value())) {
    note("no consumer or agent has tab " + in_quotes(tab.name()) +
         " open; its items wait until you start one");
  } else {
    note("no agent runs in tab " + in_quotes(tab.name()) + "; its items wait for " +
         hint("work", tab.name(), "-- AGENT") +
         (hub_tabs() != nullptr ? "" : " or " + hint("run", tab.name(), "-- AGENT")));
  }
}

}  // namespace tabq::cli
