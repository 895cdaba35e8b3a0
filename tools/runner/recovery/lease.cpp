#include "lease.hpp"

#include <fcntl.h>

#include <filesystem>
#include <sstream>

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "recovery.hpp"

namespace tabq::runner {
namespace {

/// A note is its three numbers, started, repository, base, commit and text, with a NUL after each but the
/// last.
constexpr std::size_t note_fields = 6;
/// The commit is padded, so that setting it moves no other byte, which a power cut could then tear.
constexpr std::size_t commit_width = 64;
/// The lease is a lock on byte 0, and visitors share one on this byte.
constexpr std::int64_t visitors_byte = 1;

std::optional<AttemptNote> decode_note(const std::string& bytes) {
  const auto fields = split(bytes, '\0');
  // A power cut can tear a note only before its agent has started.
  if (fields.size() < note_fields || fields[0].empty()) return std::nullopt;
  AttemptNote note{.started = std::string(fields[1]),
                   .repository = std::string(fields[2]),
                   .base = std::string(fields[3]),
                   .text = bytes.substr(fields[5].data() - bytes.data()),
                   .commit = std::string(trim_end(fields[4]))};
  int kind = 0;
  std::istringstream(std::string(fields[0])) >> note.id >> note.replaces_date >> kind;
  note.kind = static_cast<AttemptNote::Kind>(kind);
  return note;
}

std::string leases(const WorkDir& work) { return work / "leases"; }

std::string lease_path(const WorkDir& work, int number) { return fmt::format("{}/{}", leases(work), number); }

}  // namespace

std::vector<int> Lease::numbers(const WorkDir& work) {
  std::vector<int> all;
  std::error_code none_yet;
  for (const auto& file : std::filesystem::directory_iterator(leases(work), none_yet)) {
    if (const int number = std::atoi(file.path().filename().c_str()); number > 0) all.push_back(number);
  }
  return all;
}

std::optional<Lease> Lease::try_take(const WorkDir& work, int number) {
  const std::string path = lease_path(work, number);
  Fd file = Fd::try_open(path, O_RDWR);
  if (!file) {
    make_folders_synced(leases(work));
    file = Fd::open(path, O_RDWR | O_CREAT);
    checked(fsync(Fd::open(leases(work), O_RDONLY | O_DIRECTORY).get()), "sync", leases(work));
  }
  if (!file.try_lock(0)) return std::nullopt;
  return Lease(std::move(file), path, fmt::format("{}/{}", work.workspaces(), number));
}

std::string Lease::mark() const { return fmt::format("{}={}", worker_variable, folder_); }

std::optional<Id> Lease::opened_item(const WorkDir& work, int number) {
  const auto note = decode_note(read_file(lease_path(work, number)).value_or(""));
  return note && note->kind == AttemptNote::Kind::opened ? std::optional(note->id) : std::nullopt;
}

bool Lease::has_attempt(const WorkDir& work, Id id) {
  return std::ranges::any_of(numbers(work), [&](int number) {
    const auto note = decode_note(read_file(lease_path(work, number)).value_or(""));
    return note && note->id == id;
  });
}

std::optional<AttemptNote> Lease::note() const {
  lseek(file_.get(), 0, SEEK_SET);
  const auto bytes = read_all(file_.get());
  if (!bytes) fail_errno("read the lease of", folder_);
  return decode_note(*bytes);
}

void Lease::write(const AttemptNote& note) const {
  const std::string numbers =
      fmt::format("{} {} {}", note.id, note.replaces_date, static_cast<int>(note.kind));
  const std::string bytes = fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5:{6}}{0}{7}", '\0', numbers, note.started,
                                        note.repository, note.base, note.commit, commit_width, note.text);
  lseek(file_.get(), 0, SEEK_SET);
  if (!write_all(file_.get(), bytes) || ftruncate(file_.get(), static_cast<off_t>(bytes.size())) != 0 ||
      (!note.base.empty() && fdatasync(file_.get()) != 0))
    fail_errno("write the lease of", folder_);
}

void Lease::clear() const {
  if (ftruncate(file_.get(), 0) != 0 || fdatasync(file_.get()) != 0)
    fail_errno("clear the lease of", folder_);
}

Fd Lease::visit() const {
  Fd file = Fd::open(path_, O_RDONLY);
  if (!file.try_lock_shared(visitors_byte)) fail_errno("lock", path_);
  return file;
}

bool Lease::has_visitors() const { return file_.is_locked(visitors_byte); }

}  // namespace tabq::runner
