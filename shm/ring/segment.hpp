/// One process's mapping of a tab's segment.
///
/// Nothing in a segment is trusted: each offset is checked against the file's size before it is followed,
/// so that noise gives Code::damaged and no crash.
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
  /// Code::refused, naming both sides, if this process may not share the segment's mutex.
  static std::unique_ptr<Segment> open(const std::string& path);
  ~Segment();

  /// What can be told of a segment that this process may not be able to open.
  struct Summary {
    u32 layout_version;
    bool unjournaled;  ///< It was made since the last boot, and has changes that its journal lacks.
  };
  static std::optional<Summary> summarize(const Fd& file);
  /// Lets this PID namespace open a segment that another has made. No process may have it open.
  static void move_to_own_namespace(const Fd& file);

  [[nodiscard]] Header& header() const { return *reinterpret_cast<Header*>(base_); }
  [[nodiscard]] char* base() const { return base_; }
  [[nodiscard]] const Fd& file() const { return file_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] u64 id() const { return id_; }

  /// Whether a range is known to lie in the pool. If it does not seem to, check() looks again.
  [[nodiscard, gnu::always_inline]] bool contains(Ref ref, u64 size) const {
    // An offset below the pool wraps around, so one comparison serves for both ends.
    return u64{ref - pool_start} + size <= pool_bytes_.load(std::memory_order_relaxed);
  }

  [[gnu::always_inline]] void check(Ref ref, u64 size) const {
    if (!contains(ref, size)) [[unlikely]]
      check_range(ref, size);
  }

  /// An offset at which a T can be read, whatever `ref` is.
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
  /// Sends every client away to ask the broker. Needs no lock.
  void invalidate(SegmentState state) const;

  /// Gives the file memory for a range. Returns the errno.
  [[nodiscard]] int back(u64 offset, u64 size) const;
  void release_memory(u64 offset, u64 size) const;

  /// Called outside the lock when a change has made a clean tab dirty. Must not throw.
  std::function<void()> on_dirty;
  Millis lock_timeout{2000};
  /// How this process has lately fared at the lock and the bell. See lock.cpp.
  std::atomic<u32> contention{0};

 private:
  struct Region;
  explicit Segment(Fd file);
  [[gnu::cold]] void check_range(Ref ref, u64 size) const;
  void map_growth(u64 from, u64 to) const;

  Fd file_;
  std::unique_ptr<Region> region_;
  char* base_;
  mutable std::atomic<u64> pool_bytes_{0};  ///< As far as the file was last seen to reach.
  std::string name_;
  u64 id_ = 0;
};

u64 random_word();

}  // namespace tabq::ring
