/// One process's mapping of a segment, the shared-memory file that contains one tab (layout.hpp).
///
/// Nothing in a segment is trusted: each offset is checked against the file's size before it is followed, so
/// that corruption gives Code::damaged and not a crash.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/os/fd.hpp"
#include "layout.hpp"

namespace tabq::ring {

class Segment {
 public:
  /// Makes the file, with an empty FIFO that starts at `first_id`.
  static std::unique_ptr<Segment> create(const std::string& path, std::string_view name, Id first_id);
  /// Throws Code::refused if the segment was made for another user, layout, libc, boot or PID namespace.
  static std::unique_ptr<Segment> open(const std::string& path);
  ~Segment();

  /// What can be read from a segment of any layout version, without opening it.
  struct Summary {
    u32 layout_version;
    bool unjournaled;  ///< The segment is from this boot, and has changes that its journal lacks.
  };
  static std::optional<Summary> summarize(const Fd& file);
  /// Lets this PID namespace open a segment that was made in another. No process may have it open.
  static void move_to_own_namespace(const Fd& file);

  [[nodiscard]] Header& header() const { return *reinterpret_cast<Header*>(base_); }
  [[nodiscard]] char* base() const { return base_; }
  [[nodiscard]] const Fd& file() const { return file_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] u64 id() const { return id_; }

  /// Whether a range lies in the pool, by the file's last known size. If not, check() reads the size again.
  [[nodiscard, gnu::always_inline]] bool contains(Ref ref, u64 size) const {
    // An offset below the pool wraps around, so one comparison serves for both ends.
    return u64{ref - pool_start} + size <= pool_bytes_.load(std::memory_order_relaxed);
  }

  [[gnu::always_inline]] void check(Ref ref, u64 size) const {
    if (!contains(ref, size)) [[unlikely]]
      check_range(ref, size);
  }

  /// Checks that a T at `ref` lies in the pool, and returns `ref` rounded down to T's alignment.
  template <class T>
  [[nodiscard, gnu::always_inline]] Ref checked(Ref ref) const {
    check(ref, sizeof(T));
    return ref / alignof(T) * alignof(T);
  }

  [[nodiscard]] char* bytes(Ref ref, u64 size) const {
    check(ref, size);
    return base_ + ref;
  }

  template <class T>
  [[nodiscard]] T& at(Ref ref) const {
    return *reinterpret_cast<T*>(base_ + checked<T>(ref));
  }

  /// Whether the header still looks like the one that was opened.
  [[nodiscard]] bool intact() const;
  /// Marks the segment for the broker to rebuild, and throws Code::damaged.
  [[noreturn]] void damaged(std::string_view what) const;
  /// Sets a state that makes every client ask the broker again, and wakes all sleepers. Needs no lock.
  void invalidate(SegmentState state) const;

  /// Allocates the file's memory for a range, so that using it raises no SIGBUS. Returns 0 or an errno.
  [[nodiscard]] int reserve_memory(u64 offset, u64 size) const;
  void release_memory(u64 offset, u64 size) const;

  /// Called with the locks free when a change sets Header::dirty. Must not throw.
  std::function<void()> on_dirty;
  /// How long to wait for a lock. If unset, that depends on what the holder is doing.
  std::optional<Millis> lock_timeout;

 private:
  struct Region;
  explicit Segment(Fd file);
  [[gnu::cold]] void check_range(Ref ref, u64 size) const;
  void map_growth(u64 from, u64 to) const;

  Fd file_;
  std::unique_ptr<Region> region_;
  char* base_;
  mutable std::atomic<u64> pool_bytes_{0};  ///< The pool's size when the file's size was last read.
  std::string name_;
  u64 id_ = 0;
};

u64 random_word();

}  // namespace tabq::ring
