#include "hub_tab.hpp"

#include "files.hpp"
#include "tabq/tabq.hpp"

namespace tabq::runner {

std::optional<HubTab> hub_tab() {
  const auto text = read_file(state_dir().value() + "/hub");
  if (!text) return {};
  const std::size_t space = text->find(' ');
  return HubTab{text->substr(0, space), text->substr(space + 1)};
}

void set_hub_tab(const std::string& state_dir, const HubTab& tab) {
  write_file_synced(state_dir + "/hub", tab.uid + ' ' + tab.remote);
}

}  // namespace tabq::runner
