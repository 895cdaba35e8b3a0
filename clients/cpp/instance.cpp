/// The calls on a whole instance (a state directory and its broker), and finding a directory's tab.
#include <unistd.h>

#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "handle.hpp"
#include "shm/queue/attributes.hpp"
#include "tabq/checkout.hpp"
#include "tabq/doctor.hpp"

namespace tabq {
namespace fs = std::filesystem;
namespace {

using client::BrokerClient;

fs::path checkout_root(const fs::path& directory) {
  for (fs::path at = directory; at.has_filename(); at = at.parent_path()) {
    if (std::error_code unreadable; fs::exists(at / ".git", unreadable)) return at;
  }
  return directory;
}

/// Makes a valid tab name from a folder's name, short enough for a suffix.
std::string name_after(const fs::path& root, std::size_t suffix_size) {
  std::string name = printable(root.filename().string());
  while (!name.empty() && !check_name(name + std::string(suffix_size, '-')).ok()) name.pop_back();
  return check_name(name).ok() ? name : "root";
}

/// The checkout that a tab is bound to or, if it was only ever opened by name, where its agent last ran.
std::optional<std::string> checkout_of(client::Handle& handle) {
  std::optional<std::string> bound;
  std::optional<std::string> ran_in;
  handle.run([&](queue::Txn& t) {
    bound = queue::tab_attribute(t, queue::root_tag);
    ran_in = queue::tab_attribute(t, "x.run.directory");  // The runner sets this program attribute.
  });
  if (bound || !ran_in) return bound;
  return checkout_root(*ran_in).string();
}

}  // namespace

Result<Tab> Tab::open_directory(const std::string& directory, const OpenOptions& options) {
  return attempt([&] {
    const std::string root = checkout_root(fs::canonical(directory));
    const std::string suffix = fmt::format("-{:06x}", hash(root) >> 40);
    const std::string plain = name_after(root, 0);
    const std::string unique = name_after(root, suffix.size()) + suffix;

    // The first directory to use a name keeps it. Any other gets a suffix, and keeps that even after the
    // first one's tab is dropped.
    OpenOptions only_existing = options;
    only_existing.create = false;
    auto own = open(unique, only_existing);
    if (own.ok() || own.error().code != Code::not_found) return std::move(own).value();

    Tab tab = open(plain, options).value();
    const bool ours =
        checkout_of(*tab.handle_).value_or(root) == root && tab.handle_->run([&](queue::Txn& t) {
          if (const auto bound = queue::tab_attribute(t, queue::root_tag)) return *bound == root;
          if (options.create) queue::set_tab_attribute(t, queue::root_tag, root);
          return true;
        });
    return ours ? std::move(tab) : open(unique, options).value();
  });
}

std::string default_tab_name(const std::string& directory) { return name_after(checkout_root(directory), 0); }

Result<std::optional<std::string>> bind_to_checkout(std::string_view tab, const std::string& directory,
                                                    const Instance& instance) {
  return attempt([&]() -> std::optional<std::string> {
    const auto names_the_tab = [&](const fs::path& root) { return boost::iequals(name_after(root, 0), tab); };
    const std::string root = checkout_root(fs::canonical(directory));
    if (!names_the_tab(root)) return {};
    client::Handle handle(tab, {.create = false, .instance = instance});
    auto other = checkout_of(handle);
    if (std::error_code unreadable; other && other != root && fs::exists(*other, unreadable))
      return names_the_tab(*other) ? other : std::nullopt;
    handle.run([&](queue::Txn& t) { queue::set_tab_attribute(t, queue::root_tag, root); });
    return {};
  });
}

bool Diagnosis::damaged() const {
  return std::ranges::any_of(findings, [](const Finding& finding) { return finding.level == "damaged"; });
}

Result<Diagnosis> diagnose(bool salvage, const Instance& instance) {
  return attempt([&] {
    const auto line = client::BrokerProgram(instance.broker_program)
                          .run(salvage ? "--salvage" : "--check", StateDir::resolve(instance.state_dir),
                               STDOUT_FILENO, Millis(-1));
    const auto report = nlohmann::json::parse(line.value_or(""), nullptr, false);
    if (!report.is_object()) fail(Code::no_broker, "tabqd gave no report; run tabqd --check to see why");
    Diagnosis diagnosis{report.at("version")};
    for (const auto& each : report.at("findings")) {
      diagnosis.findings.push_back(
          {each.at("level"), each.at("subject"), each.at("tab"), each.at("text"), each.at("fix")});
    }
    return diagnosis;
  });
}

Result<std::string> state_dir(const Instance& instance) {
  return attempt([&] { return StateDir::resolve(instance.state_dir); });
}

Result<std::vector<std::string>> list_tabs(const Instance& instance) {
  return attempt([&] { return BrokerClient(instance).list(); });
}

Result<> drop_tab(std::string_view name, bool force, const Instance& instance) {
  return attempt([&] {
    check_name(name).value();
    BrokerClient(instance).drop(name, force);
  });
}

Result<BrokerInfo> broker_status(const Instance& instance) {
  return attempt([&] {
    // BrokerClient's constructor would create the state directory.
    const std::string path = StateDir::resolve(instance.state_dir);
    if (!fs::exists(path)) fail(Code::no_broker, "no broker runs for {}", path);
    return BrokerClient(instance).status(false);
  });
}

Result<BrokerInfo> start_broker(const Instance& instance) {
  return attempt([&] { return BrokerClient(instance).status(true); });
}

Result<bool> stop_broker(const Instance& instance) {
  return attempt(
      [&] { return fs::exists(StateDir::resolve(instance.state_dir)) && BrokerClient(instance).stop(); });
}

}  // namespace tabq
