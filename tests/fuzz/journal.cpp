// The input is a recipe from which a journal with valid checksums is built. An input that starts with a
// journal's magic number is also read as a journal itself.
//
//     recipe:  | kind and flags: 1 | body size: 1 | body | …
#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/text/fail.hpp"
#include "broker/journal/format.hpp"
#include "broker/journal/replay.hpp"
#include "property.hpp"
#include "scratch.hpp"
#include "shm/tab/checker.hpp"

namespace tabq::fuzz {
namespace {

namespace format = broker::format;
using format::Kind;
using Texts = std::map<Id, std::string>;

constexpr std::uint64_t salt = 0x746c6173'746c6173;

enum Flag : std::uint8_t {
  kind_bits = 0x0f,
  unframed = 0x20,  ///< Only the body is written.
  own_mark = 0x40,  ///< A commit or seal keeps the recipe's salt and batch number.
  bad_checksum = 0x80,
};

void append(std::string& file, Kind kind, std::string_view body, bool valid = true) {
  const std::uint64_t checksum = format::checksum(salt, file.size(), {kind, body}) + (valid ? 0 : 1);
  const format::RecordHead head{static_cast<std::uint32_t>(body.size()), static_cast<std::uint32_t>(kind),
                                checksum};
  file.append(bytes_of(head)).append(body);
}

std::string build_journal(std::string_view recipe) {
  std::string file(bytes_of(format::FileHead{format::magic, format::version, 0, salt}));
  append(file, Kind::tab, std::string(bytes_of(format::Tab{7})) + "fuzz");
  for (std::uint64_t batch = 0; recipe.size() >= 2;) {
    const auto flags = static_cast<std::uint8_t>(recipe[0]);
    const auto kind = static_cast<Kind>(flags & kind_bits);
    std::string body(recipe.substr(2, static_cast<std::uint8_t>(recipe[1])));
    recipe.remove_prefix(2 + body.size());
    if (kind == Kind::commit) ++batch;
    if ((kind == Kind::commit || kind == Kind::seal) && (flags & own_mark) == 0) {
      body.replace(0, sizeof(format::Mark), bytes_of(format::Mark{salt, batch}));
    }
    if ((flags & unframed) != 0) {
      file += body;
    } else {
      append(file, kind, body, (flags & bad_checksum) == 0);
    }
  }
  return file.append(32, '\0');
}

Texts texts_of(const queue::Image& image) {
  Texts texts;
  for (const auto& item : image.items) {
    require(texts.empty() || item.record.id > texts.rbegin()->first, "ids rise");
    require(item.record.id < image.state.next_id, "no id is used again");
    texts.emplace(item.record.id, item.data);
  }
  return texts;
}

/// A long gap in the FIFO's ids is valid, but restoring it takes a step for each id, which is too slow to
/// fuzz.
bool has_long_gap(const queue::Image& image) {
  return std::ranges::any_of(image.items, [&](const queue::StoredItem& item) {
    const Id behind = image.state.next_id - item.record.id;
    return item.in_fifo && behind > 4096 && behind < ring::fifo::capacity / 2;
  });
}

/// Returns nullopt if the image was skipped.
std::optional<Result<>> rebuild(const queue::Image& image) {
  const Texts texts = texts_of(image);
  if (has_long_gap(image)) return std::nullopt;
  static const Scratch scratch;
  const std::string path = scratch.path + "/segment";
  Result<> restored = attempt([&] {
    const auto segment = queue::restore(path, image);
    queue::Txn t(*segment, ring::broker_slot);
    queue::check(t);
    Texts found;
    for (const Item& item : queue::Snapshot(t, queue::Snapshot::Of::items).items({})) {
      require(found.emplace(item.id, item.data).second, "a rebuilt tab lists an item once");
    }
    require(found == texts, "a rebuilt tab has the journal's items");
  });
  ::unlink(path.c_str());
  return restored;
}

void check_journal(std::string_view file) {
  auto replayed = attempt([&] { return broker::replay(file, "journal"); });
  auto salvaged = attempt([&] { return broker::salvage(file, "journal"); });
  if (!replayed.ok() && replayed.error().code == Code::refused) {
    return require(!salvaged.ok(), "a newer journal is not salvaged");
  }
  // Any other bytes give a tab that opens. If not, value() throws, which says why.
  const broker::Salvage& salvage = salvaged.value();
  if (const auto rebuilt = rebuild(salvage.image)) rebuilt->value();
  if (!replayed.ok())
    return require(replayed.error().code == Code::damaged, "a bad journal is called damaged");

  const broker::Replay& replay = replayed.value();
  const auto rebuilt = rebuild(replay.image);
  if (!rebuilt) return;
  if (!rebuilt->ok()) return require(rebuilt->error().code == Code::damaged, "a bad image is called damaged");
  if (replay.torn) return;
  require(std::ranges::includes(texts_of(replay.image), texts_of(salvage.image)), "salvage invents nothing");
}

}  // namespace

void test(std::string_view input) {
  if (input.starts_with("TABQ")) check_journal(input);
  // A vector has no spare byte at its end, so a read past it is seen.
  const std::string file = build_journal(input);
  const std::vector<char> exact(file.begin(), file.end());
  check_journal({exact.data(), exact.size()});
}

}  // namespace tabq::fuzz
