#include "backlog.hpp"

#include <algorithm>

#include "base/text/fail.hpp"

namespace tabq::hub {
namespace {

/// A writer looks for its own change among these, and a duplicate comes within seconds of the original.
constexpr std::size_t remembered_changes = 2000;

bool is_asking(const Backlog& backlog, const Response& response) {
  const StoredItem* item = backlog.find(response.item);
  const auto host = backlog.hosts.find(item != nullptr ? item->host : "");
  return host != backlog.hosts.end() &&
         std::ranges::any_of(host->second.workers, [&](const HostWorker& worker) {
           return worker.state.item == response.item && worker.state.question == response.question;
         });
}

bool is_open(const Backlog& backlog, const Response& response) {
  const auto earlier = backlog.responses.find(response.item);
  const bool answered = earlier != backlog.responses.end() && earlier->second.question == response.question &&
                        earlier->second.answer;
  return !answered && is_asking(backlog, response);
}

bool still_holds(const Backlog& backlog, const Change& change, Time now) {
  if (change.first_id != 0 && change.first_id != backlog.next_id) return false;
  if (change.unless_paused && backlog.paused) return false;
  if (const auto host = backlog.hosts.find(change.silent);
      !change.silent.empty() &&
      (host == backlog.hosts.end() || host->second.seen_at + host->second.timeout > now))
    return false;
  const auto is_current = [&](const Edit& edit) {
    const StoredItem* item = backlog.find(edit.id);
    return edit.id < backlog.next_id + change.ids && edit.from == (item != nullptr ? item->revision : 0);
  };
  return std::ranges::all_of(change.edits, is_current) &&
         std::ranges::all_of(change.responses, [&](const Response& each) { return is_open(backlog, each); });
}

void apply_edit(Backlog& backlog, Edit edit, const Record& record) {
  backlog.responses.erase(edit.id);
  if (!edit.to) {
    backlog.items.erase(edit.id);
    backlog.claimed.erase(edit.id);
    backlog.touched.insert(edit.id);
    return;
  }
  edit.to->id = edit.id;
  edit.to->revision = record.sequence;
  backlog.put(*std::move(edit.to));
}

void add_turn(Backlog& backlog, Turn turn) {
  const bool ok = turn.outcome == Outcome::ok;
  ok ? backlog.ok.insert(turn.id, turn.id) : backlog.ok.erase(turn.id);
  ok&& turn.attributes.contains(tag::commit) ? backlog.committed.insert(turn.id, turn.id)
                                             : backlog.committed.erase(turn.id);
  backlog.turns.push_back(std::move(turn));
}

/// Forgets the host, and sets aside the items that it still has. `how` follows the host's name.
void drop_host(Backlog& backlog, const std::string& id, std::string_view how, const Record& record) {
  const auto host = backlog.hosts.extract(id);
  if (!host) return;
  for (const Id claimed : backlog.claimed) {
    const StoredItem& item = backlog.items.at(claimed);
    if (item.host != id || item.state != State::active) continue;
    const auto detail =
        fmt::format("its host {} {}, so it may have been done in part or in full", host.mapped().name, how);
    apply_edit(backlog, {claimed, item.revision, as_exited(item, detail, record.at)}, record);
  }
}

void apply_report(Backlog& backlog, Change& change, const Record& record) {
  if (!change.report) return drop_host(backlog, change.reporter, "ended without reporting it", record);
  Host& host = backlog.hosts[change.reporter] = *std::move(change.report);
  host.seen_at = record.at;
  backlog.notice = host.notice.empty() ? "" : fmt::format("On {}: {}", host.name, host.notice);
}

void apply_whole(Backlog& backlog, Change& change, const Record& record) {
  backlog.next_id += change.ids;
  for (Edit& edit : change.edits) apply_edit(backlog, std::move(edit), record);
  for (Turn& turn : change.turns) add_turn(backlog, std::move(turn));
  for (Response& response : change.responses) backlog.responses[response.item] = std::move(response);
  backlog.paused = change.pause.value_or(backlog.paused);
  if (change.pause == false) {
    backlog.resumed = record.sequence;
    backlog.notice.clear();
  }
  if (!change.silent.empty()) drop_host(backlog, change.silent, "went silent", record);

  backlog.accepted = std::clamp(change.accepted.value_or(0), backlog.accepted, backlog.next_turn());
  for (; backlog.turns.size() > limits::history_turns && backlog.first_turn < backlog.accepted;
       ++backlog.first_turn)
    backlog.turns.pop_front();

  backlog.applied.push_back(record.id);
  if (backlog.applied.size() > remembered_changes) backlog.applied.pop_front();
}

}  // namespace

void Backlog::apply(Change change, const Record& record) {
  if (!exists()) {
    tab = change.tab;
    uid = change.uid;
    hold_since = record.at;
  }
  if (change.uid != uid || has_applied(record.id)) return;
  const auto hold = [this] {
    return std::tuple(paused, hosts_notice().empty(), hosts.empty(), claimed.empty());
  };
  const auto before = hold();
  if (still_holds(*this, change, record.at)) apply_whole(*this, change, record);
  if (!change.reporter.empty()) apply_report(*this, change, record);
  if (hold() != before) hold_since = record.at;
}

bool Backlog::has_applied(const std::string& id) const {
  return std::find(applied.rbegin(), applied.rend(), id) != applied.rend();
}

const StoredItem* Backlog::find(Id id) const {
  const auto found = items.find(id);
  return found != items.end() ? &found->second : nullptr;
}

bool Backlog::has_unaccepted_commits() const {
  return std::ranges::any_of(unaccepted_turns(),
                             [&](const Turn& turn) { return committed.contains(turn.id); });
}

std::string_view Backlog::hosts_notice() const {
  const bool any_works =
      std::ranges::any_of(hosts, [](const auto& each) { return each.second.notice.empty(); });
  return any_works ? std::string_view() : notice;
}

void Backlog::put(StoredItem item) {
  const Id id = item.id;
  item.host.empty() ? (void)claimed.erase(id) : (void)claimed.insert(id);
  touched.insert(touched.end(), id);
  items.insert_or_assign(items.end(), id, std::move(item));
}

StoredItem as_exited(StoredItem item, std::string detail, Time at) {
  const auto set_time = [&](std::string_view tag, Time time) {
    item.attributes.insert_or_assign(std::string(tag), std::to_string(time.time_since_epoch().count()));
  };
  item.state = State::parked;
  item.outcome = Outcome::exited;
  item.attributes.insert_or_assign(std::string(tag::detail), std::move(detail));
  set_time(tag::started, item.claimed_at);
  set_time(tag::ended, at);
  return item;
}

}  // namespace tabq::hub
