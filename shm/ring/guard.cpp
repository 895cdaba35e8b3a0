#include "guard.hpp"

#include "base/text/fail.hpp"

namespace tabq::ring {
namespace {

void apply_undo_log(const Segment& segment) {
  UndoLog& undo = segment.header().undo;
  if (undo.count > undo.records.size()) segment.damaged("an overlong undo log");
  for (u64 i = undo.count; i-- > 0;) {
    const UndoRecord record = undo.records[i];
    const auto offset = static_cast<Ref>(record.where);
    const u64 size = record.where >> 32;
    if (size > sizeof record.old) segment.damaged("a bad undo record");
    char* field = offset + size <= pool_start ? segment.base() + offset : segment.bytes(offset, size);
    next_store();
    std::memcpy(field, &record.old, size);
  }
  next_store();
  undo.count = 0;
}

}  // namespace

void roll_back(const Segment& segment) noexcept {
  // The error can be ignored: a corrupt log marks the segment as damaged, which every later call reports.
  (void)attempt([&] { apply_undo_log(segment); });
}

Guard::Guard(Segment& locked) : segment(locked), h(locked.header()), locks_(locked) {
  if (h.state.load(std::memory_order_relaxed) != SegmentState::live) [[unlikely]]
    fail_not_live(segment);
  // Whatever this changes, the ends must look at it before they go on.
  next_store();
  h.producers.allowed = h.consumers.allowed = {};
  if (was_interrupted(h)) [[unlikely]]
    recover(segment);
  next_store();
  h.undo.of_producers = 0;
}

Guard::Guard(const EndLock& producers) : segment(producers.segment), h(producers.h) {
  next_store();
  h.undo.of_producers = 1;
}

Guard::~Guard() {
  if (logged_ != 0) [[unlikely]]
    abort();
  if (!locks_) return;
  locks_.reset();
  next_store();
  if (work_value_) wake(h.work, *work_value_);
  if (change_value_) wake(h.change, *change_value_);
  if (made_dirty_ && segment.on_dirty) [[unlikely]]
    segment.on_dirty();
}

void Guard::set_words(void* field, const void* value, std::size_t size) {
  for (std::size_t at = 0; at < size; at += 8) {
    char* to = static_cast<char*>(field) + at;
    const char* from = static_cast<const char*>(value) + at;
    if (std::memcmp(to, from, 8) == 0) continue;
    log(to, 8);
    next_store();
    std::memcpy(to, from, 8);
  }
}

void fail_undo_overflow(const Segment& segment) {
  fail(Code::system, "a transaction on tab \"{}\" outgrew its undo log, and was undone", segment.name());
}

}  // namespace tabq::ring
