#include "hub_view.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include "base/text/fail.hpp"
#include "tabq/item_rules.hpp"
#include "tabq/work.hpp"

namespace tabq::hub {

HubView::ViewedTab& HubView::load(const TabLabel& label) {
  check_name(label.name).value();
  const std::string key = boost::to_lower_copy(label.name);
  if (const auto found = tabs_.find(key); found != tabs_.end()) {
    if (discarded_.erase(found->second.name) != 0) {
      drop_tab(label.name, true, instance()).value();
      update(found->second);
    }
    return found->second;
  }
  ViewedTab& tab = tabs_.emplace(key, ViewedTab{label.name, SharedTab(*connection_, label)}).first->second;
  tab.shared.watch();
  update(tab);
  return tab;
}

Mirror& HubView::mirror_of(ViewedTab& tab) {
  const Backlog& backlog = tab.shared.backlog();
  if (!tab.mirror) tab.mirror.emplace(backlog, backlog.exists() ? backlog.tab : tab.name, instance());
  return *tab.mirror;
}

void HubView::show(ViewedTab& tab) {
  const Backlog& backlog = tab.shared.backlog();
  if (!backlog.exists()) return;
  Mirror& mirror = mirror_of(tab);
  // These come first, since a wait for a tab that is missing fails for good.
  std::set<std::string> awaited;
  for (const Id id : backlog.touched) {
    const StoredItem* item = backlog.find(id);
    for (const AfterRange& range :
         item != nullptr ? unmet_ranges(item->attributes) : std::vector<AfterRange>()) {
      if (range.tab && check_name(*range.tab).ok()) awaited.emplace(*range.tab);
    }
  }
  for (const std::string& name : awaited) load({name});
  mirror.refresh(tab.shared.take_touched());
}

void HubView::discard(ViewedTab& tab) {
  tab.mirror.reset();
  discarded_.insert(tab.name);
}

void HubView::update(ViewedTab& tab) {
  try {
    tab.shared.catch_up();
  } catch (const Failure&) {
    failed_at_ = Instant::clock::now();
    throw;
  }
  const Millis in_touch =
      failed_at_ ? std::chrono::floor<Millis>(Instant::clock::now() - *failed_at_) : forever;
  // Whoever may only read the hub can still list it.
  (void)attempt([&] { tab.shared.drop_silent_hosts(in_touch, own_host); });
  show(tab);
}

void HubView::refresh() {
  for (auto& [key, tab] : tabs_) update(tab);
}

}  // namespace tabq::hub
