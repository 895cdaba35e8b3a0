/// The calls that concern a whole instance, and finding a directory's tab.
#include <filesystem>

#include "handle.hpp"
#include "queue/settings.hpp"

namespace tabq {
namespace fs = std::filesystem;
namespace {

using client::Link;

/// Asking whether a broker runs makes no directory.
Link existing_link(const Instance& instance) {
  const std::string path = StateDir::resolve(instance.state_dir);
  if (!fs::exists(path)) fail(Code::no_broker, "no broker runs for {}", path);
  return Link(instance);
}

fs::path checkout_root(const fs::path& directory) {
  for (fs::path at = directory; at.has_filename(); at = at.parent_path()) {
    if (std::error_code unreadable; fs::exists(at / ".git", unreadable)) return at;
  }
  return directory;
}

/// The folder's name as a tab's, with room left for a suffix.
std::string name_after(const fs::path& root, std::size_t suffix_size) {
  std::string name = printable(root.filename().string());
  while (!name.empty() && !check_name(name + std::string(suffix_size, '-')).ok()) name.pop_back();
  return check_name(name).ok() ? name : "root";
}

}  // namespace

Result<Tab> Tab::open_directory(const std::string& directory, const OpenOptions& options) {
  return attempt([&] {
    const std::string root = checkout_root(fs::canonical(directory));
    const std::string suffix = fmt::format("-{:06x}", hash(root) >> 40);
    const std::string plain = name_after(root, 0);
    const std::string unique = name_after(root, suffix.size()) + suffix;

    // The first directory to use a name keeps it. Any other has its own, even after the first is dropped.
    OpenOptions only_existing = options;
    only_existing.create = false;
    auto own = open(unique, only_existing);
    if (own.ok() || own.error().code != Code::not_found) return std::move(own).value();

    Tab tab = open(plain, options).value();
    const bool ours = tab.handle_->run([&](queue::Txn& t) {
      if (const auto bound = queue::tab_attribute(t, queue::root_tag)) return *bound == root;
      if (options.create) queue::set_tab_attribute(t, queue::root_tag, root);
      return true;
    });
    return ours ? std::move(tab) : open(unique, options).value();
  });
}

Result<std::string> state_dir(const Instance& instance) {
  return attempt([&] { return StateDir::resolve(instance.state_dir); });
}

Result<std::vector<std::string>> list_tabs(const Instance& instance) {
  return attempt([&] { return Link(instance).list(); });
}

Result<> drop_tab(std::string_view name, bool force, const Instance& instance) {
  return attempt([&] {
    check_name(name).value();
    Link(instance).drop(name, force);
  });
}

Result<BrokerInfo> broker_status(const Instance& instance) {
  return attempt([&] { return existing_link(instance).status(false); });
}

Result<BrokerInfo> start_broker(const Instance& instance) {
  return attempt([&] { return Link(instance).status(true); });
}

Result<bool> stop_broker(const Instance& instance) {
  const Result<> stopped = attempt([&] { existing_link(instance).stop(); });
  if (stopped.ok() || stopped.error().code == Code::no_broker) return stopped.ok();
  return stopped.error();
}

}  // namespace tabq
