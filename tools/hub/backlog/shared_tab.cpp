#include "shared_tab.hpp"

#include <nlohmann/json.hpp>
#include <thread>

#include "base/text/fail.hpp"
#include "encoding.hpp"
#include "shm/tab/state_dir.hpp"
#include "tabq/clock.hpp"

namespace tabq::hub {
namespace {

/// A checkpoint is due after this many messages, and one more for every few items and turns. So its cost for
/// each change does not grow with the backlog.
constexpr Sequence least_messages = 500;
constexpr std::size_t entries_per_message = 16;
/// The log may be trimmed while it is read, and it is then read again.
constexpr int most_reads = 5;
constexpr Millis stale_read_pause{50};

/// Every reader passes over a record that is no change.
std::optional<Change> change_in(const Record& record) {
  if (!record.bytes.starts_with(R"({"change":)")) return {};
  auto change = attempt([&] { return decode_change(record.bytes); });
  return change.ok() ? std::optional(std::move(change).value()) : std::nullopt;
}

}  // namespace

std::vector<TabLabel> list_shared_tabs(Connection& connection) {
  std::vector<TabLabel> labels;
  for (const std::string& description : connection.descriptions()) {
    const auto label = nlohmann::json::parse(description, nullptr, false);
    if (label.contains("tab")) labels.push_back({label["tab"], label.value("project", "")});
  }
  return labels;
}

SharedTab::SharedTab(Connection& connection, TabLabel label)
    : connection_(connection), label_(std::move(label)), log_(connection, file_stem(label_.name)) {}

void SharedTab::catch_up() {
  for (int reads = 1; !log_.read([this](Record record) { on_record(std::move(record)); }); ++reads) {
    is_loaded_ = false;
    waiting_.clear();
    checkpoint_ = 0;
    if (reads == most_reads) fail(Code::timeout, "the hub keeps losing messages of tab \"{}\"", label_.name);
  }
  if (is_loaded_ || (waiting_.empty() && !backlog_.exists())) return;
  // With no checkpoint the log was never trimmed, though a server that was full may have dropped its start.
  if (checkpoint_ == 0 && !waiting_.empty() && !change_in(waiting_.front()).value_or(Change()).tab.empty())
    return load({}, 0);
  fail(Code::damaged, "messages are missing from the hub's stream TABQ_{}, so tab \"{}\" cannot be read",
       log_.stream(), label_.name);
}

void SharedTab::on_record(Record record) {
  const auto place = checkpoint_place(record.bytes);
  if (place) checkpoint_ = record.sequence;
  if (!is_loaded_ && log_.start() == 1) load({}, 0);
  if (!is_loaded_ && place && place->needs >= log_.start())
    load(decode_checkpoint(record.bytes), place->position);
  if (!is_loaded_) return waiting_.push_back(std::move(record));
  if (awaited_ && awaited_->first == record.id) awaited_.reset();
  if (auto change = change_in(record)) backlog_.apply(*std::move(change), record);
}

/// Starts again from the backlog as it was after the message `position`.
void SharedTab::load(Backlog loaded, Sequence position) {
  loaded.touched.merge(backlog_.touched);
  for (const auto& [id, item] : backlog_.items) loaded.touched.insert(id);
  backlog_ = std::move(loaded);
  is_loaded_ = true;
  if (awaited_ && awaited_->second <= position) awaited_.reset();
  for (Record& record : std::exchange(waiting_, {})) {
    if (record.sequence > position) on_record(std::move(record));
  }
}

Sequence SharedTab::send(Change change, const std::string& id) {
  if (!backlog_.exists()) {
    const nlohmann::json label{{"tab", label_.name}, {"project", label_.project}};
    connection_.create(log_.stream(), label.dump());
  }
  change.tab = backlog_.exists() ? "" : label_.name;
  change.uid = backlog_.exists() ? backlog_.uid : random_id();
  return log_.append(id, encode_change(change));
}

bool SharedTab::store(Change change, const std::string& id) {
  awaited_ = {id, send(std::move(change), id)};
  // A server that has just lost the lead, or is catching up, may answer from before the change, or with an
  // error. Only reading the change itself gives its verdict.
  const Instant deadline = Instant::clock::now() + patience;
  for (;; std::this_thread::sleep_for(stale_read_pause)) {
    const auto read = attempt([this] { catch_up(); });
    if (read.ok() && !awaited_) return backlog_.has_applied(id);
    if (Instant::clock::now() < deadline) continue;
    throw Failure(Code::timeout,
                  read.ok() ? "the hub does not show a change that it took" : read.error().message);
  }
}

void SharedTab::drop_silent_hosts(Millis in_touch, const std::string& own_host) {
  const auto hosts = backlog_.hosts;
  std::erase_if(asked_at_, [&](const auto& each) { return !hosts.contains(each.first); });
  for (const auto& [id, host] : hosts) {
    if (id == own_host || in_touch < host.timeout || clock::utc() < host.seen_at + host.timeout) continue;
    // A clock that is ahead of the hub's must not fill the log with refused changes.
    const auto [asked, first] = asked_at_.try_emplace(id, Instant::clock::now());
    if (!first && Instant::clock::now() < asked->second + host.timeout / 4) continue;
    asked->second = Instant::clock::now();
    store({.silent = id});
  }
}

void SharedTab::checkpoint_if_due() {
  const Sequence due = least_messages + (backlog_.items.size() + backlog_.turns.size()) / entries_per_message;
  // Up to half as long again, so that the hosts do not all write one at once.
  static const std::uint64_t delay = std::stoull(random_id(), nullptr, 16) % 50;
  if (!is_loaded_ || log_.position() < checkpoint_ + due + due * delay / 100) return;
  const CheckpointPlace place{log_.position(), log_.first_needed()};
  checkpoint_ = log_.append(random_id(), encode_checkpoint(backlog_, place));
  connection_.trim(log_.stream(), place.needs);
}

}  // namespace tabq::hub
