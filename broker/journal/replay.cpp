#include "replay.hpp"

#include "base/text/fail.hpp"
#include "files.hpp"
#include "image_builder.hpp"
#include "reconcile.hpp"
#include "tabq/clock.hpp"
#include "tabq/text.hpp"

namespace tabq::broker {
namespace {

using format::Kind;
using format::Record;

/// Salvage assumes that lost records used at most this many ids.
constexpr Id lost_ids = 1'000'000'000;
constexpr std::size_t max_losses_listed = 20;
constexpr int max_verify_tries = 8;

[[noreturn]] void damaged(const std::string& path, std::size_t offset) {
  fail_damaged(path, fmt::format("at byte {}", offset));
}

class Reader {
 public:
  Reader(std::string_view bytes, const std::string& path)
      : bytes_(bytes), used_(bytes.find_last_not_of('\0') + 1) {
    const auto head = take<format::FileHead>(bytes);
    if (!head) return;
    valid_head = head->magic == format::magic && head->version >= 1 && head->zero == 0;
    if (head->magic == format::magic && head->version > format::version) {
      fail(Code::refused,
           "the journal {} has format version {}, and this tabq reads up to version {}; it is left "
           "untouched, for a newer tabq",
           path, head->version.value(), format::version);
    }
    salt_ = head->salt;
    version = head->version;
  }

  /// If the file head's salt does not validate the first record, takes the salt from a commit or a seal.
  void recover_salt() {
    if (header()) return;
    for (std::size_t offset = sizeof(format::FileHead); offset < used_; ++offset) {
      std::string_view rest = bytes_.substr(offset);
      const auto head = take<format::RecordHead>(rest);
      const auto mark = take<format::Mark>(rest);
      if (!head || !mark || !(is(*head, Kind::commit) || is(*head, Kind::seal))) continue;
      if (!format::parse_record(bytes_.substr(offset), mark->salt, offset)) continue;
      salt_ = mark->salt;
      return;
    }
  }

  [[nodiscard]] std::optional<Record> at(std::size_t offset) const {
    if (offset > bytes_.size()) return std::nullopt;
    return format::parse_record(bytes_.substr(offset), salt_, offset);
  }

  [[nodiscard]] std::optional<TabHeader> header() const {
    auto record = at(sizeof(format::FileHead));
    const auto fixed = record && record->kind == Kind::tab ? take<format::Tab>(record->body) : std::nullopt;
    if (!fixed || !check_name(record->body).ok()) return std::nullopt;
    return TabHeader{std::string(record->body), fixed->segment};
  }

  /// Whether a valid record at or after `offset` proves that batch number `batch` was synced.
  [[nodiscard]] bool was_synced(std::uint64_t batch, std::size_t offset) const {
    const format::U64 salt = salt_;
    for (std::size_t found = offset + sizeof(format::RecordHead);
         (found = bytes_.find(bytes_of(salt), found)) != std::string_view::npos; ++found) {
      auto record = at(found - sizeof(format::RecordHead));
      const auto mark = record ? take<format::Mark>(record->body) : std::nullopt;
      if (mark && record->kind == Kind::commit && mark->batch > batch) return true;
      if (mark && record->kind == Kind::seal && mark->batch >= batch) return true;
    }
    return false;
  }

  /// Returns the offset after which the file has only zeros.
  [[nodiscard]] std::size_t used() const { return used_; }

  /// Returns the offset of the first valid record at or after `offset`, or used() if there is none.
  [[nodiscard]] std::size_t next_valid(std::size_t offset) const {
    const std::size_t end = used();
    for (; offset < end; ++offset) {
      std::string_view rest = bytes_.substr(offset);
      const auto head = take<format::RecordHead>(rest);
      if (head && head->kind <= static_cast<std::uint32_t>(format::last_kind) && at(offset)) break;
    }
    return std::min(offset, end);
  }

  /// Whether the damaged bytes from `offset` to `end` could have included a record of the kind `item`.
  [[nodiscard]] bool may_contain_item(std::size_t offset, std::size_t end) const {
    std::string_view rest = bytes_.substr(offset, end - offset);
    const auto head = take<format::RecordHead>(rest);
    return rest.size() >= sizeof(format::Item) && (head->size != rest.size() || !is(*head, Kind::entry));
  }

  bool valid_head = false;
  std::uint32_t version = 0;

 private:
  static bool is(const format::RecordHead& head, Kind kind) {
    return head.kind == static_cast<std::uint32_t>(kind);
  }

  std::string_view bytes_;
  std::size_t used_;
  std::uint64_t salt_ = 0;
};

/// Collects the byte ranges that salvage skips, and the ids of the items that each may have contained.
class Losses {
 public:
  void add(std::size_t from, std::size_t to, Id next_id) {
    if (!ranges_.empty() && ranges_.back().to == from) {
      ranges_.back().to = to;
    } else {
      ranges_.push_back({from, to, next_id});
    }
  }

  /// Notes that any item lost in the ranges so far had an id below `id`.
  void bound(Id id) {
    for (; bounded_ < ranges_.size(); ++bounded_) ranges_[bounded_].end_id = id;
  }

  [[nodiscard]] std::vector<std::string> sentences() const {
    std::vector<std::string> lines;
    for (const auto& [from, to, first_id, end_id] : ranges_) {
      if (lines.size() == max_losses_listed) {
        lines.push_back(fmt::format("so are {} more stretches", grouped(ranges_.size() - lines.size())));
        break;
      }
      const std::string items = end_id == 0          ? fmt::format(", and any item from {} on", first_id)
                                : end_id <= first_id ? ""
                                : end_id == first_id + 1
                                    ? fmt::format(", and item {}", first_id)
                                    : fmt::format(", and items among {} to {}", first_id, end_id - 1);
      lines.push_back(fmt::format("bytes {} to {} are lost, with any change they held{}", from, to, items));
    }
    return lines;
  }

 private:
  struct Range {
    std::size_t from;
    std::size_t to;
    Id first_id;
    Id end_id = 0;
  };
  std::vector<Range> ranges_;
  std::size_t bounded_ = 0;
};

TabHeader read_tab_header(const Reader& reader, const std::string& path) {
  const auto header = reader.header();
  if (!reader.valid_head || !header) damaged(path, 0);
  return *header;
}

JournalSummary verify_once(const std::string& path) {
  const std::string bytes = real_files().read(path, 0, UINT64_MAX);
  Replay replayed = replay(bytes, path);
  if (!reconcile(replayed.image).empty()) fail_damaged(path, "in that its records contradict each other");
  return {replayed.image.items.size(), replayed.image.turns.size(), replayed.torn, replayed.version};
}

}  // namespace

void fail_damaged(const std::string& path, std::string_view how) {
  fail(Code::damaged,
       "the journal {} is damaged {}; it is kept as it is, and `tabq doctor --salvage` recovers what it can",
       path, how);
}

TabHeader read_tab_header(const std::string& path) {
  constexpr std::size_t enough_bytes = 512;
  return read_tab_header(Reader(real_files().read(path, 0, enough_bytes), path), path);
}

std::string recorded_attributes(const std::string& journal) {
  constexpr std::uint64_t piece_bytes = 256 << 10;
  std::string piece = real_files().read(journal, 0, piece_bytes);
  std::string_view rest = piece;
  const auto file_head = take<format::FileHead>(rest);
  if (!file_head) return {};
  std::string attributes;
  for (std::uint64_t offset = sizeof(format::FileHead);;) {
    if (rest.size() < sizeof(format::RecordHead))
      rest = piece = real_files().read(journal, offset, piece_bytes);
    const auto head = take<format::RecordHead>(rest);
    if (!head || head->kind == 0) return attributes;
    const std::uint64_t size = sizeof *head + head->size;
    if (head->kind == static_cast<std::uint32_t>(format::Kind::attributes) &&
        head->size <= limits::attribute_bytes) {
      const std::string bytes = real_files().read(journal, offset, size);
      if (const auto record = format::parse_record(bytes, file_head->salt, offset)) attributes = record->body;
    }
    rest.remove_prefix(std::min<std::size_t>(head->size, rest.size()));
    offset += size;
  }
}

JournalSummary verify_journal(const std::string& path) {
  // A write during the read can look like damage, so retry. Real damage gives the same error twice.
  std::string last_error;
  for (int tries = 1;; ++tries) {
    auto summary = attempt([&] { return verify_once(path); });
    if (summary.ok() || summary.error().message == last_error || tries == max_verify_tries)
      return summary.value();
    last_error = summary.error().message;
  }
}

Replay replay(std::string_view bytes, const std::string& path) {
  const Reader reader(bytes, path);
  const TabHeader header = read_tab_header(reader, path);
  ImageBuilder builder;
  std::vector<Record> batch;
  std::uint64_t batches = 0;
  std::size_t offset =
      sizeof(format::FileHead) + sizeof(format::RecordHead) + sizeof(format::Tab) + header.name.size();
  std::size_t committed = offset;
  for (auto record = reader.at(offset); record; record = reader.at(offset)) {
    offset += record->size();
    if (record->kind == Kind::seal) break;
    batch.push_back(*record);
    if (record->kind != Kind::commit) continue;
    const auto mark = take<format::Mark>(record->body);
    if (!mark || mark->batch != ++batches) damaged(path, committed);
    for (const Record& each : batch) {
      if (!builder.apply(each)) damaged(path, committed);
      committed += each.size();
    }
    if (!builder.consistent()) damaged(path, committed);
    batch.clear();
  }
  // The first batch was synced before the file got its name, and each later one before the next began.
  if (batches == 0 || reader.was_synced(batches + 1, committed)) damaged(path, offset);

  Replay result{{header.name, header.segment},
                reader.version,
                !batch.empty() || reader.used() > offset || offset == bytes.size()};
  builder.move_into(result.image);
  return result;
}

Salvage salvage(std::string_view bytes, const std::string& path) {
  Reader reader(bytes, path);
  reader.recover_salt();
  const TabHeader header = reader.header().value_or(TabHeader{"", 1});
  ImageBuilder builder;
  Losses losses;
  bool has_commit = false;
  bool ends_in_commit = false;
  bool sealed = false;
  for (std::size_t offset = sizeof(format::FileHead), next = 0; offset < reader.used(); offset = next) {
    const auto record = reader.at(offset);
    next = record ? offset + record->size() : reader.next_valid(offset + 1);
    sealed = record && record->kind == Kind::seal;
    if (sealed || (record && record->kind == Kind::tab)) continue;
    const Id next_id = builder.next_id();
    const bool applied = record && builder.apply(*record);
    ends_in_commit = applied && record->kind == Kind::commit;
    has_commit |= ends_in_commit;
    if (!applied) losses.add(offset, next, next_id);
    if (!record && reader.may_contain_item(offset, next)) builder.mark_fifo_uncertain();
    if (ends_in_commit) losses.bound(builder.next_id());
    if (applied && record->kind == Kind::entry) losses.bound(builder.next_id() - 1);
  }
  if (!has_commit) losses.add(reader.used(), bytes.size(), builder.next_id());

  // Lost ids must not be reused, so skip many unless a sealed commit ends the file. With no commit, an
  // earlier salvage's skip is unknown too, so skip as many as the clock's milliseconds, which is more.
  const Id now = clock::utc().time_since_epoch().count();
  const std::size_t parked = builder.advance_counters(ends_in_commit && sealed ? 0
                                                      : has_commit             ? lost_ids
                                                                               : now + lost_ids);
  Salvage result{{header.name, header.segment}, losses.sentences()};
  builder.move_into(result.image);
  result.repairs = reconcile(result.image);
  if (parked != 0)
    result.repairs.push_back("items parked because they may have been popped: " + grouped(parked));
  return result;
}

}  // namespace tabq::broker
