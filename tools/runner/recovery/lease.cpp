#include "lease.hpp"

#include <fcntl.h>

#include <filesystem>

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "recovery.hpp"

namespace tabq::runner {
namespace {

/// A note is its id, started, repository, base, commit and text, with a NUL after each but the last.
constexpr std::size_t note_fields = 6;
/// The commit is padded, so that setting it moves no other byte, which a power cut could then tear.
constexpr std::size_t commit_width = 64;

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
  return Lease(std::move(file), fmt::format("{}/{}", work.workspaces(), number));
}

std::string Lease::mark() const { return fmt::format("{}={}", worker_variable, folder_); }

std::optional<AttemptNote> Lease::note() const {
  lseek(file_.get(), 0, SEEK_SET);
  const auto bytes = read_all(file_.get());
  if (!bytes) fail_errno("read the lease of", folder_);
  const auto fields = split(*bytes, '\0');
  // A power cut can tear a note only before its agent has started.
  if (fields.size() < note_fields || fields[0].empty()) return std::nullopt;
  return AttemptNote{std::strtoull(bytes->c_str(), nullptr, 10),
                     std::string(fields[1]),
                     std::string(fields[2]),
                     std::string(fields[3]),
                     bytes->substr(fields[5].data() - bytes->data()),
                     std::string(trim_end(fields[4]))};
}

void Lease::write(const AttemptNote& note) const {
  const std::string bytes = fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5:{6}}{0}{7}", '\0', note.id, note.started,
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

}  // namespace tabq::runner
