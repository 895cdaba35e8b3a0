#include "segment.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

#include <boost/interprocess/mapped_region.hpp>
#include <cerrno>

#include "base/os/proc.hpp"
#include "base/text/fail.hpp"
#include "futex.hpp"
#include "quick_lock.hpp"

namespace tabq::ring {
namespace ipc = boost::interprocess;
namespace {

// These offsets are the same in every layout version, so that an upgrade can detect unjournaled changes.
constexpr off_t revision_offset = 576;
constexpr off_t synced_offset = 896;
static_assert(offsetof(Header, revision) == revision_offset && offsetof(Header, synced) == synced_offset);

/// Lets Boost map our descriptor. Its own file_mapping would open a descriptor that outlives exec.
struct Mappable {
  int fd;
  [[nodiscard]] ipc::mapping_handle_t get_mapping_handle() const { return {fd, false}; }
};

Identity own_identity() {
  Identity own{.magic = segment_magic, .version = layout_version, .mutex_bytes = sizeof(pthread_mutex_t)};
  fmt::format_to_n(own.libc.data(), own.libc.size() - 1, "glibc {}", __GLIBC__);
  boot_id().copy(own.boot_id.data(), own.boot_id.size() - 1);
  struct stat space{};
  if (::stat("/proc/self/ns/pid", &space) != 0) fail_errno("read", "/proc/self/ns/pid", Code::refused);
  own.pid_namespace = space.st_ino;
  return own;
}

void check_identity(const Identity& found, const std::string& path) {
  const auto same = [&](std::string_view what, const auto& theirs, const auto& ours,
                        std::string_view unless = "") {
    if (theirs == ours) return;
    fail(Code::refused, "the segment {} has {} {}, and this process has {}; they cannot share it{}", path,
         what, theirs, ours, unless);
  };
  if (found.magic != segment_magic) fail(Code::damaged, "the segment {} is damaged: it has no header", path);
  const Identity own = own_identity();
  same("layout version", found.version, own.version);
  same("libc", text_of(found.libc), text_of(own.libc));
  same("a mutex of size", found.mutex_bytes, own.mutex_bytes);
  same("boot id", text_of(found.boot_id), text_of(own.boot_id));
  same("PID namespace", found.pid_namespace, own.pid_namespace, " unless they run in one PID namespace");
}

}  // namespace

struct Segment::Region : ipc::mapped_region {
  explicit Region(const Fd& file) try
      : mapped_region(Mappable{file.get()}, ipc::read_write, 0, segment_bytes) {
  } catch (const ipc::interprocess_exception& error) {
    rlimit space{};
    if (::getrlimit(RLIMIT_AS, &space) != 0 || space.rlim_cur == RLIM_INFINITY)
      fail(Code::system, "cannot map a tab's segment: {}", error.what());
    fail(Code::system,
         "cannot map a tab's segment: each open tab takes {} KiB of address space, though not of memory, and "
         "`ulimit -v` allows process {} only {} KiB in all; raise that limit, or run tabq outside it",
         grouped(segment_bytes >> 10), ::getpid(), grouped(space.rlim_cur >> 10));
  }
};

Segment::Segment(Fd file)
    : file_(std::move(file)),
      region_(std::make_unique<Region>(file_)),
      base_(static_cast<char*>(region_->get_address())) {
  ::madvise(base_, segment_bytes, MADV_DONTDUMP);
}

Segment::~Segment() = default;

std::unique_ptr<Segment> Segment::create(const std::string& path, std::string_view name, Id first_id) {
  std::unique_ptr<Segment> segment(new Segment(Fd::open(path, O_RDWR | O_CREAT | O_EXCL)));
  if (const int error = segment->reserve_memory(0, pool_start)) {
    ::unlink(path.c_str());
    fail(Code::no_space, "cannot make the segment {}: {}", path, errno_text(error));
  }
  Header& header = segment->header();
  header.identity = own_identity();
  header.identity.id = segment->id_ = random_word();
  segment->name_ = name;
  name.copy(header.identity.name.data(), header.identity.name.size() - 1);
  for (End* end : {&header.producers, &header.consumers}) {
    const int error = init_robust_mutex(end->mutex);
    if (error == 0) continue;
    ::unlink(path.c_str());
    fail(Code::refused, "cannot make the segment {}: this system has no robust mutexes ({})", path,
         errno_text(error));
  }
  header.head = header.tail = header.swept = first_id;
  static_assert(pool_start / page_bytes < 64);
  header.used_pages[0] = (u64{1} << (pool_start / page_bytes)) - 1;
  header.backed[0] = (u64{1} << (pool_start / slab_bytes)) - 1;
  header.state = SegmentState::live;
  return segment;
}

std::unique_ptr<Segment> Segment::open(const std::string& path) {
  Fd file = Fd::open(path, O_RDWR);
  const struct stat facts = file.stat();
  if (facts.st_uid != ::geteuid()) {
    fail(Code::refused, "the segment {} belongs to user {}, and this is user {}", path, facts.st_uid,
         ::geteuid());
  }
  Identity identity{};
  if (::pread(file.get(), &identity, sizeof identity, 0) < 0) fail_errno("read", path);
  check_identity(identity, path);
  if (facts.st_size < pool_start) fail(Code::damaged, "the segment {} is damaged: it is cut short", path);
  std::unique_ptr<Segment> segment(new Segment(std::move(file)));
  segment->name_ = text_of(identity.name);
  segment->id_ = identity.id;
  return segment;
}

std::optional<Segment::Summary> Segment::summarize(const Fd& file) {
  Identity found{};
  Revision revision = 0;
  Revision synced = 0;
  const auto read = [&](auto& field, off_t offset) {
    return ::pread(file.get(), &field, sizeof field, offset) == sizeof field;
  };
  if (!read(found, 0) || !read(revision, revision_offset) || !read(synced, synced_offset) ||
      found.magic != segment_magic) {
    return std::nullopt;
  }
  return Summary{found.version, text_of(found.boot_id) == boot_id() && revision > synced};
}

void Segment::move_to_own_namespace(const Fd& file) {
  const u64 own = own_identity().pid_namespace;
  if (::pwrite(file.get(), &own, sizeof own, offsetof(Identity, pid_namespace)) != sizeof own)
    fail_errno("write", "a segment");
}

bool Segment::intact() const {
  const Header& h = header();
  return h.identity.magic == segment_magic && h.identity.id == id_ && looks_robust(h.producers.mutex) &&
         looks_robust(h.consumers.mutex);
}

void Segment::damaged(std::string_view what) const {
  invalidate(SegmentState::damaged);
  fail(Code::damaged, "the segment of tab \"{}\" is damaged ({}); it will be rebuilt from the journal", name_,
       what);
}

void Segment::invalidate(SegmentState state) const {
  header().state = state;
  for (Futex* futex : {&header().change, &header().work, &header().sync_done}) {
    ++futex->value;
    wake_all(*futex);
  }
}

/// Maps newly grown pages with one call, which saves a page fault for each.
void Segment::map_growth(u64 from, u64 to) const {
  if (to <= from || to - from > growth_bytes) return;
  for (u64 slab = from / slab_bytes; slab * slab_bytes < to; ++slab) {
    if ((__atomic_load_n(&header().backed[slab / 64], __ATOMIC_RELAXED) >> (slab % 64) & 1) == 0) return;
  }
  ::madvise(base_ + from, to - from, MADV_POPULATE_WRITE);
}

void Segment::check_range(Ref ref, u64 size) const {
  const u64 file_size = std::min(file_.size(), segment_bytes);
  map_growth(pool_start + pool_bytes_.load(std::memory_order_relaxed), file_size);
  pool_bytes_.store(file_size - std::min<u64>(file_size, pool_start), std::memory_order_relaxed);
  if (ref < pool_start || ref + size > file_size) damaged("an offset outside the pool");
}

int Segment::reserve_memory(u64 offset, u64 size) const {
  int error = EINTR;
  while (error == EINTR)
    error = ::posix_fallocate(file_.get(), static_cast<off_t>(offset), static_cast<off_t>(size));
  return error;
}

void Segment::release_memory(u64 offset, u64 size) const {
  // The file never shrinks, so that an offset that was once checked stays safe to follow.
  ::fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
              static_cast<off_t>(size));
}

u64 random_word() {
  u64 word = 0;
  if (::getentropy(&word, sizeof word) != 0) fail_errno("read", "random bytes");
  return word;
}

}  // namespace tabq::ring
