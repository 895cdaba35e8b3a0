/// The calls that only read.
#include <bit>

#include "handle.hpp"
#include "hold_text.hpp"
#include "shm/jobs/metrics.hpp"
#include "shm/tab/clients.hpp"
#include "shm/tab/snapshot.hpp"
#include "shm/turns/rule.hpp"
#include "shm/turns/status.hpp"

namespace tabq {
namespace {

using client::Attachment;
using client::Handle;
using queue::Snapshot;
using queue::Txn;

Status status_of(Txn& t) {
  queue::reap_holders(t);
  Status status = queue::status(t);
  queue::add_hold_text(t, status);
  return status;
}

/// Takes a snapshot and returns `copy(snapshot)`, which runs with the lock free. Tries again if the snapshot
/// is cancelled to make room. Unless `status` is null, it receives the status of the same moment.
template <class Copy>
auto read_snapshot(Handle& handle, Snapshot::Of of, Status* status, Copy copy) {
  return handle.attached([&](Attachment& on) {
    for (int tries = 0; tries < 8; ++tries) {
      Snapshot snapshot = handle.run_on(on, [&](Txn& t) {
        if (status != nullptr) *status = status_of(t);
        return Snapshot(t, of);
      });
      auto copied = attempt([&] { return copy(snapshot); });
      const bool still_valid = snapshot.still_valid();
      on.release({Attachment::Lease::Kind::reader, snapshot.ticket()});
      if (still_valid) return std::move(copied).value();
    }
    fail(Code::busy, "tab \"{}\" is too short of room to be read while it changes", handle.name);
  });
}

using RecordWords = std::array<u64, sizeof(queue::Record) / sizeof(u64)>;
constexpr std::size_t packed_chunk_bytes = std::size_t{1} << 20;
constexpr std::size_t most_packed_record_bytes = sizeof(RecordWords) + std::tuple_size_v<RecordWords>;

/// Appends an item to a PackedListing: each word of its Record, as a count and that many low bytes, and then
/// its data and its attributes. Starts a new chunk when the last is full, so that none is reallocated.
void pack_item(const ring::Segment& segment, const queue::Record& record, std::vector<std::string>& chunks) {
  const auto data = data_of(segment, record);
  const auto tags = tags_of(segment, record);
  const std::size_t most = most_packed_record_bytes + data.size() + tags.size();
  if (chunks.empty() || chunks.back().size() + most > chunks.back().capacity()) {
    chunks.emplace_back().reserve(std::max(packed_chunk_bytes, most));
  }
  std::string& chunk = chunks.back();
  RecordWords words{};
  std::memcpy(words.data(), &record, sizeof record);
  for (u64 word : words) {
    chunk += static_cast<char>((std::bit_width(word) + 7) / 8);
    for (; word != 0; word >>= 8) chunk += static_cast<char>(word);
  }
  chunk.append(data).append(tags);
}

}  // namespace

Result<Status> Tab::status() { return client::call(*handle_, status_of); }

Result<Metrics> Tab::metrics() {
  return client::call<Metrics>(*handle_, [](Txn& t) {
    queue::reap_holders(t);
    return queue::metrics(t);
  });
}

Result<bool> Tab::agent_is_shell() {
  return client::call<bool>(*handle_, [](Txn& t) {
    queue::reap_holders(t);
    bool shell = t.q.agent.owner != 0 && queue::is_shell(t.q.agent);
    queue::each_worker(t, [&](u32, const queue::WorkerState& worker) { shell = shell || worker.shell != 0; });
    return shell;
  });
}

Result<Listing> Tab::items(Page page) {
  return attempt([&] {
    Listing listing;
    listing.items = read_snapshot(*handle_, Snapshot::Of::items, &listing.status,
                                  [&](Snapshot& all) { return all.items(page); });
    return listing;
  });
}

Result<PackedListing> Tab::packed_items() {
  return attempt([&] {
    PackedListing listing;
    listing.chunks_ = read_snapshot(*handle_, Snapshot::Of::items, &listing.status_, [](Snapshot& all) {
      std::vector<std::string> chunks;
      all.each_item([&](const queue::Record& record) {
        pack_item(all.segment(), record, chunks);
        return true;
      });
      return chunks;
    });
    return listing;
  });
}

void PackedListing::each(const std::function<void(const Item&)>& visit) const {
  Item item;
  for (std::string_view chunk : chunks_) {
    while (!chunk.empty()) {
      RecordWords words{};
      for (u64& word : words) {
        const std::size_t count = static_cast<u8>(chunk[0]);
        for (std::size_t i = count; i > 0; --i) word = word << 8 | static_cast<u8>(chunk[i]);
        chunk.remove_prefix(count + 1);
      }
      const auto record = std::bit_cast<queue::Record>(words);
      describe(record, item);
      item.data = chunk.substr(0, record.size);
      item.attributes = queue::decode_tags(chunk.substr(record.size, record.tags_size));
      chunk.remove_prefix(std::size_t{record.size} + record.tags_size);
      visit(item);
    }
  }
}

Result<Item> Tab::item(Id id) {
  return attempt([&] {
    return handle_->attached([&](Attachment& on) {
      Item item;
      const queue::Taken taken = handle_->run_on(on, [&](Txn& t) {
        const queue::Taken read = queue::copy_or_pin(t, queue::get(t, id), item);
        t.commit();
        return read;
      });
      on.copy_if_pinned(taken, item);
      return item;
    });
  });
}

Result<std::vector<Turn>> Tab::history() {
  return attempt([&] {
    return read_snapshot(*handle_, Snapshot::Of::history, nullptr, [](const Snapshot& snapshot) {
      std::vector<Turn> turns;
      turns.reserve(snapshot.turns.size());
      for (const queue::StoredTurn& turn : snapshot.turns) {
        turns.push_back({turn.id, std::string(turn.data), static_cast<Outcome>(turn.outcome),
                         Time(Millis(turn.started_ms)), Time(Millis(turn.ended_ms)), std::string(turn.detail),
                         queue::decode_tags(turn.tags)});
      }
      return turns;
    });
  });
}

Result<bool> Tab::wait_change(std::uint32_t seen, Millis timeout) {
  return attempt([&] {
    const auto deadline = ring::deadline_after(timeout);
    for (Attachment& on = handle_->attachment();;) {
      if (ring::change_count(on.h) != seen || !on.current()) return true;
      const auto left = deadline - ring::Steady::now();
      if (left <= Millis(0)) return false;
      ring::sleep_on(on.h, on.h.change, seen, left);
    }
  });
}

}  // namespace tabq
