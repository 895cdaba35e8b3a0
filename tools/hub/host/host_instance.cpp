#include "host_instance.hpp"

#include <fcntl.h>

#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>

#include "base/text/fail.hpp"
#include "clients/cpp/broker_client.hpp"
#include "shm/types/bytes.hpp"
#include "tools/runner/records/files.hpp"
#include "tools/runner/records/hub_tab.hpp"

namespace tabq::hub {
namespace {

namespace fs = std::filesystem;

/// Has the tab's name on its first line, and then the checkout. It is written at each start.
constexpr std::string_view served_file = "/serves";

std::string hosts_folder() { return state_dir().value() + "/hubs"; }

}  // namespace

HostInstance HostInstance::make(const std::string& tab, const std::string& uid, const std::string& checkout,
                                const std::string& remote) {
  if (uid.find_first_not_of("0123456789abcdef") != std::string::npos)
    fail(Code::damaged, "tab \"{}\" on the hub has an id that no tabq made", tab);
  HostInstance made{fmt::format("{}/{}-{:08x}", hosts_folder(), uid, hash(checkout) >> 32), tab, checkout};
  runner::write_file_synced(made.state_dir + std::string(served_file), tab + '\n' + checkout);
  runner::set_hub_tab(made.state_dir, {uid, remote});
  return made;
}

std::vector<HostInstance> HostInstance::find(const std::optional<std::string>& tab,
                                             const std::string& directory) {
  std::multimap<std::tuple<bool, bool, fs::file_time_type>, HostInstance, std::greater<>> found;
  std::error_code none;
  for (const auto& folder : fs::directory_iterator(hosts_folder(), none)) {
    const std::string path = folder.path().string() + std::string(served_file);
    const auto served = read_file(path);
    if (!served) continue;
    const std::size_t line_end = served->find('\n');
    const HostInstance each{folder.path(), served->substr(0, line_end), served->substr(line_end + 1)};
    const bool is_here = (directory + '/').starts_with(each.checkout + '/');
    if (tab ? boost::iequals(*tab, each.tab) : is_here)
      found.emplace(std::tuple(each.is_running(), is_here, fs::last_write_time(path, none)), each);
  }
  std::vector<HostInstance> all;
  all.reserve(found.size());
  for (auto& [order, each] : found) all.push_back(std::move(each));
  return all;
}

bool HostInstance::is_running() const {
  const Fd lock = Fd::try_open(lock_path(), O_RDWR);
  return lock && lock.is_locked(0);
}

void HostInstance::enter() const {
  setenv("TABQ_STATE_DIR", state_dir.c_str(), 1);
  setenv("TABQ_TAB", tab.c_str(), 1);
  setenv("TABQ_HUB", "off", 1);
}

void HostInstance::stop_if_unused() const noexcept {
  (void)attempt([&] { return client::BrokerClient({state_dir}).stop_if_unused(); });
}

void copy_settings(const std::vector<Setting>& settings, Tab& to) {
  for (const Setting& own : to.settings().value()) {
    const auto given = std::ranges::find(settings, own.name, &Setting::name);
    std::string value = given == settings.end() || given->is_default ? "default" : given->value;
    // Only the hub gives out ids, and the user's tab still has a time that has paused this one.
    if (own.name == "fallback") value = "off";
    if (const auto time = parse_time(value);
        own.name == "stop_at" && time.ok() && time.value() < clock::utc())
      value = "default";
    // Setting a budget again would start its count afresh.
    if (value != (own.is_default ? "default" : own.value)) to.set(own.name, value).value();
  }
}

}  // namespace tabq::hub
