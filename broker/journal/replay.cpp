#include "replay.hpp"

#include "base/text/fail.hpp"
#include "model.hpp"
#include "reconcile.hpp"
#include "tabq/clock.hpp"
#include "tabq/text.hpp"

namespace tabq::broker {
namespace {

using format::Kind;
using format::Record;

/// The ids that lost records are taken to have used, at most.
constexpr Id lost_ids = 1'000'000'000;
constexpr std::size_t most_losses_told = 20;

[[noreturn]] void damaged(const std::string& path, std::size_t offset) {
  fail_damaged(path, fmt::format("at byte {}", offset));
}

class Reader {
 public:
  Reader(std::string_view bytes, const std::string& path)
      : bytes_(bytes), used_(bytes.find_last_not_of('\0') + 1) {
    const auto head = take<format::FileHead>(bytes);
    if (!head) return;
    sound_head = head->magic == format::magic && head->version >= 1 && head->zero == 0;
    if (head->magic == format::magic && head->version > format::version) {
      fail(Code::refused,
           "the journal {} has format version {}, and this tabq reads up to version {}; it is left "
           "untouched, for a newer tabq",
           path, head->version.value(), format::version);
    }
    salt_ = head->salt;
  }

  /// Takes the salt from a commit or a seal, if the head's opens not even the first record.
  void recover_salt() {
    if (title()) return;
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

  [[nodiscard]] std::optional<Title> title() const {
    auto record = at(sizeof(format::FileHead));
    const auto fixed = record && record->kind == Kind::tab ? take<format::Tab>(record->body) : std::nullopt;
    if (!fixed || !check_name(record->body).ok()) return std::nullopt;
    return Title{std::string(record->body), fixed->segment};
  }

  /// Whether a sound record at or after `offset` shows that batch number `batch` was once synced.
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

  /// Where the records end, and only zeros follow.
  [[nodiscard]] std::size_t used() const { return used_; }

  /// The first sound record at or after `offset`, or used().
  [[nodiscard]] std::size_t next_sound(std::size_t offset) const {
    const std::size_t end = used();
    for (; offset < end; ++offset) {
      std::string_view rest = bytes_.substr(offset);
      const auto head = take<format::RecordHead>(rest);
      if (head && head->kind <= static_cast<std::uint32_t>(format::last_kind) && at(offset)) break;
    }
    return std::min(offset, end);
  }

  /// Whether the damaged bytes from `offset` to `end` can have taken an item out of the FIFO and kept it.
  [[nodiscard]] bool may_hold_item(std::size_t offset, std::size_t end) const {
    std::string_view rest = bytes_.substr(offset, end - offset);
    const auto head = take<format::RecordHead>(rest);
    return rest.size() >= sizeof(format::Item) && (head->size != rest.size() || !is(*head, Kind::entry));
  }

  bool sound_head = false;

 private:
  static bool is(const format::RecordHead& head, Kind kind) {
    return head.kind == static_cast<std::uint32_t>(kind);
  }

  std::string_view bytes_;
  std::size_t used_;
  std::uint64_t salt_ = 0;
};

/// Notes the stretches that a salvage passes over, and which items each can have held.
class Losses {
 public:
  void add(std::size_t from, std::size_t to, Id next_id) {
    if (!stretches_.empty() && stretches_.back().to == from) {
      stretches_.back().to = to;
    } else {
      stretches_.push_back({from, to, next_id});
    }
  }

  /// A sound record has shown that no id from `id` on was given out before it.
  void bound(Id id) {
    for (; bounded_ < stretches_.size(); ++bounded_) stretches_[bounded_].end_id = id;
  }

  [[nodiscard]] std::vector<std::string> sentences() const {
    std::vector<std::string> told;
    for (const auto& [from, to, first_id, end_id] : stretches_) {
      if (told.size() == most_losses_told) {
        told.push_back(fmt::format("so are {} more stretches", grouped(stretches_.size() - told.size())));
        break;
      }
      const std::string items = end_id == 0          ? fmt::format(", and any item from {} on", first_id)
                                : end_id <= first_id ? ""
                                : end_id == first_id + 1
                                    ? fmt::format(", and item {}", first_id)
                                    : fmt::format(", and items among {} to {}", first_id, end_id - 1);
      told.push_back(fmt::format("bytes {} to {} are lost, with any change they held{}", from, to, items));
    }
    return told;
  }

 private:
  struct Stretch {
    std::size_t from;
    std::size_t to;
    Id first_id;
    Id end_id = 0;
  };
  std::vector<Stretch> stretches_;
  std::size_t bounded_ = 0;
};

}  // namespace

void fail_damaged(const std::string& path, std::string_view how) {
  fail(Code::damaged,
       "the journal {} is damaged {}; it is kept as it is, and `tabq doctor --salvage` recovers what it can",
       path, how);
}

Title read_title(std::string_view bytes, const std::string& path) {
  const Reader reader(bytes, path);
  const auto title = reader.title();
  if (!reader.sound_head || !title) damaged(path, 0);
  return *title;
}

Replay replay(std::string_view bytes, const std::string& path) {
  const Title title = read_title(bytes, path);
  const Reader reader(bytes, path);
  Model model;
  std::vector<Record> batch;
  std::uint64_t batches = 0;
  std::size_t offset =
      sizeof(format::FileHead) + sizeof(format::RecordHead) + sizeof(format::Tab) + title.name.size();
  std::size_t committed = offset;
  for (auto record = reader.at(offset); record; record = reader.at(offset)) {
    offset += record->size();
    if (record->kind == Kind::seal) break;
    batch.push_back(*record);
    if (record->kind != Kind::commit) continue;
    const auto mark = take<format::Mark>(record->body);
    if (!mark || mark->batch != ++batches) damaged(path, committed);
    for (const Record& each : batch) {
      if (!model.apply(each)) damaged(path, committed);
      committed += each.size();
    }
    if (!model.consistent()) damaged(path, committed);
    batch.clear();
  }
  // The first batch was synced before the file got its name, and each later one before the next began.
  if (batches == 0 || reader.was_synced(batches + 1, committed)) damaged(path, offset);

  Replay result{{title.name, title.segment},
                !batch.empty() || reader.used() > offset || offset == bytes.size()};
  model.move_into(result.image);
  return result;
}

Salvage salvage(std::string_view bytes, const std::string& path) {
  Reader reader(bytes, path);
  reader.recover_salt();
  const Title title = reader.title().value_or(Title{"", 1});
  Model model;
  Losses losses;
  bool has_commit = false;
  bool ends_in_commit = false;
  bool sealed = false;
  for (std::size_t offset = sizeof(format::FileHead), next = 0; offset < reader.used(); offset = next) {
    const auto record = reader.at(offset);
    next = record ? offset + record->size() : reader.next_sound(offset + 1);
    sealed = record && record->kind == Kind::seal;
    if (sealed || (record && record->kind == Kind::tab)) continue;
    const Id next_id = model.next_id();
    const bool applied = record && model.apply(*record);
    ends_in_commit = applied && record->kind == Kind::commit;
    has_commit |= ends_in_commit;
    if (!applied) losses.add(offset, next, next_id);
    if (!record && reader.may_hold_item(offset, next)) model.doubt_fifo();
    if (ends_in_commit) losses.bound(model.next_id());
    if (applied && record->kind == Kind::entry) losses.bound(model.next_id() - 1);
  }
  if (!has_commit) losses.add(reader.used(), bytes.size(), model.next_id());

  // Only a last commit tells which ids were given out. With none at all, an earlier salvage may have skipped
  // some too, and only the clock is sure to be ahead of it.
  const Id now = clock::utc().time_since_epoch().count();
  const std::size_t parked = model.cover_uncommitted(ends_in_commit && sealed ? 0
                                                     : has_commit             ? lost_ids
                                                                              : now + lost_ids);
  Salvage result{{title.name, title.segment}, losses.sentences()};
  model.move_into(result.image);
  result.repairs = reconcile(result.image);
  if (parked != 0)
    result.repairs.push_back("items parked because they may have been popped: " + grouped(parked));
  return result;
}

}  // namespace tabq::broker
