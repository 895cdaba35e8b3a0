#include "transfer.hpp"

#include <arpa/inet.h>
#include <fcntl.h>

#include "base/os/fd.hpp"
#include "base/text/fail.hpp"

namespace tabq::git {
namespace {

/// From this many objects on, a pack stays whole, as after `git fetch`.
constexpr std::uint32_t unpack_limit = 100;

/// See gitformat-pack(5).
std::uint32_t objects_in(const Fd& pack) {
  std::uint32_t count = 0;
  checked(pread(pack.get(), &count, sizeof count, 8), "read", "a pack");
  return ntohl(count);
}

}  // namespace

void transfer_commit(const Plumbing& from, const Repository& to, const Commit& commit) {
  make_folder(from.scratch);
  const Fd pack = Fd::open(from.scratch / "pack", O_RDWR | O_CREAT | O_TRUNC);
  remove_tree(from.scratch / "pack");
  const auto range = commit + "^!\n";
  const Call write{.arguments = {"pack-objects", "--revs", "--stdout", "--quiet", "--window=0", "--sparse",
                                 "--no-use-bitmap-index"},
                   .input = range,
                   .output_fd = pack.get()};
  output_or_throw(write.arguments, from.try_call(write));

  // A file's time can be up to a tick behind the clock.
  const auto started = fs::file_time_type::clock::now() - std::chrono::milliseconds(20);
  lseek(pack.get(), 0, SEEK_SET);
  Call read{.arguments = {"unpack-objects", "-q"}, .input_fd = pack.get()};
  if (objects_in(pack) >= unpack_limit) read.arguments = {"index-pack", "--stdin"};
  output_or_throw(read.arguments, to.try_call(read));

  // git syncs each file, but not the folder that gives it its name.
  const auto objects = fs::path(to.common_dir()) / "objects";
  for (const auto& entry : fs::directory_iterator(objects)) {
    std::error_code gone;
    if (entry.is_directory(gone) && entry.last_write_time(gone) >= started) sync_path(entry);
  }
  if (fs::last_write_time(objects) >= started) sync_path(objects);
}

void transfer_lfs(const fs::path& from, const fs::path& to) {
  for (const auto& name : files_under(from / "objects")) {
    const auto source = from / "objects" / name;
    const auto target = to / "objects" / name;
    // An empty one was torn by a power cut: git-lfs stores no empty file.
    if (is_present(target) || fs::is_empty(source)) continue;
    const ScratchFolder folder(to / "tmp");
    link_file(source, folder.path() / "object");
    sync_path(folder.path() / "object");
    fs::create_directories(target.parent_path());
    fs::rename(folder.path() / "object", target);
    for (auto above = name.parent_path(); !above.empty(); above = above.parent_path()) {
      sync_path(to / "objects" / above);
    }
    sync_path(to / "objects");
  }
}

}  // namespace tabq::git
