/// Guard: a transaction under a segment's locks. Functions that need the locks take a Guard.
///
/// - set() writes the old value to an undo log in the segment, and then stores. commit() is one store.
/// - Uncommitted stores are undone by the destructor or, if the process dies, by the next one to lock.
/// - A block that this transaction allocated may be filled without the log, unless the transaction has freed
///   something before: the block could be that same memory, which a rollback would need intact.
#pragma once

#include <cstring>
#include <optional>
#include <type_traits>

#include "end_lock.hpp"

namespace tabq::ring {

inline bool was_interrupted(const Header& h) {
  return (h.producers.interrupted | h.consumers.interrupted) != 0;
}

/// Rolls back or completes what a thread was doing as it died with a lock. Needs both locks.
void recover(Segment& segment);
/// Applies the undo log. Repeating this is harmless, so the caller may itself die at any point.
void roll_back(const Segment& segment) noexcept;
[[noreturn]] void fail_undo_overflow(const Segment& segment);

class Guard {
 public:
  /// Takes both locks. Throws Code::busy if it waits too long, and Code::lost if the segment is retired or
  /// dropped.
  explicit Guard(Segment& locked);
  /// A transaction under the producers' lock alone, which must not be interrupted. layout.hpp says what it
  /// may write.
  explicit Guard(const EndLock& producers);

  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard();

  template <class T>
  [[gnu::always_inline]] void set(T& field, std::type_identity_t<T> value) {
    static_assert(std::is_trivially_copyable_v<T> && (sizeof(T) <= 8 || sizeof(T) % 8 == 0));
    if constexpr (sizeof(T) <= 8) {
      log(&field, sizeof(T));
      next_store();
      field = value;
    } else {
      set_words(&field, &value, sizeof(T));
    }
  }

  /// set() for a word that others load without the lock. Whoever loads it with acquire sees all earlier
  /// stores.
  template <class T>
  void set_atomic(T& field, std::type_identity_t<T> value) {
    log(&field, sizeof field);
    next_store();
    __atomic_store_n(&field, value, __ATOMIC_RELEASE);
  }

  void set_atomic(std::atomic<Progress>& field, Progress value) {
    log(&field, sizeof field);
    next_store();
    field.store(value, std::memory_order_release);
  }

  /// set() for `size` bytes, which must be whole words.
  void set_words(void* field, const void* value, std::size_t size);

  void commit() {
    next_store();
    h.undo.count = logged_ = 0;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  /// Undoes what is not committed.
  void abort() noexcept {
    roll_back(segment);
    logged_ = 0;
  }

  [[nodiscard]] bool uncommitted() const { return logged_ != 0; }
  /// How many more undo records this transaction can write.
  [[nodiscard]] u64 room() const { return h.undo.records.size() - logged_; }

  /// Raises the revision and returns it. Every change that must be journaled starts with this.
  Revision next_revision() {
    set(h.revision, h.revision + 1);
    if (h.dirty.load(std::memory_order_relaxed) == 0) [[unlikely]] {
      next_store();
      h.dirty.store(1, std::memory_order_relaxed);
      made_dirty_ = true;
    }
    wake_watchers();
    return h.revision;
  }

  // These increment a futex now, and the destructor wakes its sleepers. Call them before the commit:
  // a spurious wake-up is harmless, but a process that committed first and then died would wake nobody.

  void wake_watchers() {
    next_store();
    change_value_ = ++h.change.value;
  }

  void wake_consumers() {
    next_store();
    work_value_ = ++h.work.value;
  }

  [[nodiscard]] char* base() const { return reinterpret_cast<char*>(&h); }
  [[nodiscard]] Ref ref_of(const void* address) const {
    return static_cast<Ref>(static_cast<const char*>(address) - base());
  }

  [[nodiscard, gnu::always_inline]] char* bytes(Ref ref, u64 size) const {
    segment.check(ref, size);
    return base() + ref;
  }

  template <class T>
  [[nodiscard, gnu::always_inline]] T& at(Ref ref) const {
    ref = segment.checked<T>(ref);
    return *reinterpret_cast<T*>(base() + ref);
  }

  Segment& segment;
  Header& h;

 private:
  [[gnu::always_inline]] void log(const void* field, u32 size) {
    if (room() == 0) [[unlikely]]
      fail_undo_overflow(segment);
    u64 old = 0;
    std::memcpy(&old, field, size);
    next_store();
    h.undo.records[logged_] = {u64{size} << 32 | ref_of(field), old};
    next_store();
    h.undo.count = ++logged_;
  }

  std::optional<BothLocks> locks_;
  u64 logged_ = 0;
  std::optional<u32> work_value_;
  std::optional<u32> change_value_;
  bool made_dirty_ = false;
};

}  // namespace tabq::ring
