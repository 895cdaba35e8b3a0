#include "work_dir.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <set>
#include <sstream>

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "shm/tab/state_dir.hpp"
#include "shm/types/bytes.hpp"
#include "tabq/tabq.hpp"

namespace tabq::runner {
namespace {

/// A record is this line; a line with the outcome's number and the two times; then the text, the detail, and
/// each attribute's name and value. Each of those is a line with its size, its bytes and a line feed.
constexpr std::string_view record_format = "tabq record 1\n";

std::string encode_record(const Turn& turn) {
  std::string bytes =
      fmt::format("{}{} {} {}\n", record_format, static_cast<int>(turn.outcome),
                  turn.started_at.time_since_epoch().count(), turn.ended_at.time_since_epoch().count());
  const auto add = [&](std::string_view field) { bytes += fmt::format("{}\n{}\n", field.size(), field); };
  add(turn.data);
  add(turn.detail);
  for (const auto& [tag, value] : turn.attributes) {
    add(tag);
    add(value);
  }
  return bytes;
}

std::optional<Turn> decode_record(Id id, const std::string& bytes) {
  if (!bytes.starts_with(record_format)) return {};
  std::istringstream in(bytes);
  const auto take = [&](std::string& field) {
    std::size_t size = 0;
    if (!(in >> size) || size > bytes.size()) return false;
    field.resize(size);
    return static_cast<bool>(in.ignore().read(field.data(), static_cast<std::streamsize>(size)));
  };
  int outcome = 0;
  Millis::rep started = 0;
  Millis::rep ended = 0;
  in.ignore(record_format.size()) >> outcome >> started >> ended;
  Turn turn{.id = id,
            .outcome = static_cast<Outcome>(outcome),
            .started_at = Time(Millis(started)),
            .ended_at = Time(Millis(ended))};
  if (!take(turn.data) || !take(turn.detail)) return {};
  for (std::string tag; take(tag);) {
    if (!take(turn.attributes[tag])) return {};
  }
  return turn;
}

}  // namespace

WorkDir::WorkDir(const std::string& tab, const Instance& instance)
    : path_(state_dir(instance).value() + "/work/" + file_stem(tab)) {}

std::string WorkDir::workspaces() const { return *this / "workspaces"; }

std::optional<std::string> WorkDir::repository() const { return read_file(*this / "repository"); }

void WorkDir::set_repository(const std::string& root) const {
  if (repository() != root) write_file_synced(*this / "repository", root);
}

std::string WorkDir::item_file(Id id, std::string_view extension) const {
  return fmt::format("{}/items/{}.{}", path_, id, extension);
}

void WorkDir::save(const Turn& turn) const {
  write_file_synced(item_file(turn.id, "record"), encode_record(turn));
}

void WorkDir::save_unsynced(const Turn& turn) const {
  write_item_file(item_file(turn.id, "record"), encode_record(turn));
}

void WorkDir::write_item_file(const std::string& path, std::string_view bytes) const {
  make_folders_synced(*this / "items");
  if (!write_all(Fd::open(path, O_WRONLY | O_CREAT | O_TRUNC).get(), bytes)) fail_errno("write", path);
}

std::optional<Turn> WorkDir::load(Id id) const {
  const std::string file = item_file(id, "record");
  const auto bytes = read_file(file);
  if (!bytes && errno != ENOENT) fail_errno("read", file);
  if (!bytes) return {};
  auto turn = decode_record(id, *bytes);
  if (!turn) fail(Code::damaged, "{} is damaged; delete it, which loses only what `tabq review` shows", file);
  return turn;
}

/// The file is a checksum, and then each field and each word of the command after a NUL.
void WorkDir::save_agent(Id id, const AgentRecord& record) const {
  std::vector<std::string> fields{record.driver,    record.agent,     record.shell ? "shell" : "",
                                  record.workspace, record.subfolder, record.directory,
                                  record.started};
  fields.insert(fields.end(), record.command.begin(), record.command.end());
  const std::string bytes = fmt::to_string(fmt::join(fields, std::string_view("\0", 1)));
  write_item_file(item_file(id, "agent"), fmt::format("{}{}{}", hash(bytes), '\0', bytes));
}

std::optional<AgentRecord> WorkDir::load_agent(Id id) const {
  constexpr std::size_t command_at = 8;
  const std::string bytes = read_file(item_file(id, "agent")).value_or("");
  const auto parts = split(bytes, '\0');
  const std::vector<std::string> fields(parts.begin(), parts.end());
  if (fields.size() <= command_at ||
      fields[0] != std::to_string(hash(std::string_view(bytes).substr(fields[0].size() + 1))))
    return {};
  return AgentRecord{fields[1], fields[2], !fields[3].empty(), fields[4],
                     fields[5], fields[6], fields[7],          {fields.begin() + command_at, fields.end()}};
}

std::vector<Id> WorkDir::items() const {
  std::set<Id> ids;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(*this / "items", missing)) {
    ids.insert(std::strtoull(entry.path().filename().c_str(), nullptr, 10));
  }
  ids.erase(0);
  return {ids.begin(), ids.end()};
}

void WorkDir::forget(Id id) const {
  for (const auto& file :
       {older_transcript(id), transcript(id), check(id), item_file(id, "agent"), item_file(id, "record")})
    ::unlink(file.c_str());
}

std::string WorkDir::transcript(Id id) const { return item_file(id, "log"); }
std::string WorkDir::older_transcript(Id id) const { return item_file(id, "log.1"); }
std::string WorkDir::check(Id id) const { return item_file(id, "check"); }

Fd WorkDir::lock_branch(const Wait& wait) const { return lock_file(*this / "branch.lock", wait); }

}  // namespace tabq::runner
