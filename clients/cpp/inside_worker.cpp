#include "inside_worker.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/os/environment.hpp"
#include "base/os/proc.hpp"
#include "base/os/process_tree.hpp"
#include "base/text/fail.hpp"
#include "shm/tab/state_dir.hpp"
#include "tabq/enclosing_worker.hpp"
#include "tabq/work.hpp"

namespace tabq {

std::optional<std::string> tab_of_worker(int pid) {
  const auto words = proc_records(pid, "cmdline");
  return words.size() > 2 && words[1] == worker_verb ? std::optional(words[2]) : std::nullopt;
}

std::optional<std::string> enclosing_tab(const Instance& instance) {
  for (const pid_t pid : ancestors()) {
    auto name = tab_of_worker(pid);
    if (!name) continue;
    const auto tab = Tab::open(*name, {.create = false, .spin = Spin::never, .instance = instance});
    if (tab.ok() && tab.value().inside_worker()) return name;
  }
  return std::nullopt;
}

}  // namespace tabq

namespace tabq::client {
namespace {

/// Also marks a process that has outlived its worker. It is a folder of the worker's tab, or else "".
std::string worker_folder_in(const Instance& instance) {
  const std::string folder = environment(worker_variable);
  return !folder.empty() && folder.starts_with(StateDir::resolve(instance.state_dir) + '/') ? folder : "";
}

}  // namespace

WorkerItems worker_items(const queue::Txn& t) {
  WorkerItems all;
  queue::each_worker(t, [&](u32 slot, const queue::WorkerState& worker) {
    if (worker.remote == 0) all.emplace_back(t.h.slots[slot].pid, worker.item);
  });
  return all;
}

std::optional<Id> enclosing_item(const WorkerItems& workers, std::string_view tab, const Instance& instance) {
  // Agents start their tools' servers with few variables, but a worker adopts orphans, and so stays an
  // ancestor of all that its agent starts.
  for (const pid_t ancestor : workers.empty() ? std::vector<pid_t>() : ancestors()) {
    const auto worker = std::ranges::find(workers, ancestor, &WorkerItems::value_type::first);
    if (worker != workers.end()) return worker->second;
  }
  if (worker_folder_in(instance).find('/' + file_stem(tab) + '/') == std::string::npos) return std::nullopt;
  return std::strtoull(environment("TABQ_ITEM").c_str(), nullptr, 10);
}

void fail_inside_worker(std::string_view action, std::string_view tab) {
  fail(Code::refused,
       "cannot {} from inside a worker of tab \"{}\": only a person decides what its workers do", action,
       tab);
}

void refuse_inside_any_worker(std::string_view action, const Instance& instance) {
  if (!worker_folder_in(instance).empty() || enclosing_tab(instance))
    fail(Code::refused, "cannot {} from inside a worker: only a person may", action);
}

queue::Stage::ItemAt parked_items(queue::Stage::ItemAt item_at, Id added_by) {
  return [item_at = std::move(item_at), by = added_by != 0 ? std::to_string(added_by) : "",
          item = NewItem()](std::size_t index) mutable -> const NewItem& {
    item = item_at(index);
    item.options.park = true;
    item.options.attributes.insert_or_assign(std::string(tag::added_by), by);
    return item;
  };
}

}  // namespace tabq::client
