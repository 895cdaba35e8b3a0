#include "guard.hpp"

#include "base/text/fail.hpp"

namespace tabq::ring {
namespace {

void apply_undo_log(const Segment& segment, UndoLog& undo) {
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

void roll_back(const Segment& segment, UndoLog& undo) noexcept {
  // The error can be ignored: a corrupt log marks the segment as damaged, which every later call reports.
  (void)attempt([&] { apply_undo_log(segment, undo); });
}

void recover(Segment& segment) {
  Header& h = segment.header();
  for (UndoLog& undo : h.undo) roll_back(segment, undo);
  next_store();
  pthread_mutex_consistent(&h.mutex);
  // The dead process may have committed and then woken nobody.
  for (Futex* futex : {&h.change, &h.work}) {
    next_store();
    wake(*futex, ++futex->value);
  }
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

void fail_not_live(const Segment& segment) {
  const SegmentState state = segment.header().state.load();
  if (state == SegmentState::retired || state == SegmentState::dropped) {
    fail(Code::lost, "tab \"{}\" has left this segment", segment.name());
  }
  segment.damaged("its header is marked or overwritten");
}

void fail_undo_overflow(const Segment& segment) {
  fail(Code::system, "a transaction on tab \"{}\" outgrew its undo log, and was undone", segment.name());
}

}  // namespace tabq::ring
