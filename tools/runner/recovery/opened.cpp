#include "opened.hpp"

#include <filesystem>

#include "base/os/process_tree.hpp"
#include "base/text/fail.hpp"
#include "recovery.hpp"
#include "tools/runner/git/merging.hpp"
#include "tools/runner/git/workspace/commit_message.hpp"
#include "tools/runner/git/workspace/workspace.hpp"

namespace tabq::runner {
namespace {

void keep_changes(const std::string& tab, const Lease& lease, AttemptNote note, bool is_last) {
  const auto repository = repository_of(note);
  git::Workspace workspace(repository, lease.folder());
  if (std::error_code gone; !std::filesystem::is_directory(workspace.root(), gone)) return;
  const git::CommitFor item{tab, note.id, note.text};
  // The item goes on from what was kept last, so the files must come after these.
  const bool kept_others = is_last && workspace.keep_side_work(item);
  auto work = workspace.snapshot(item);
  if (!work && note.commit.empty()) return;
  // A commit that changes nothing records that the person took it all back.
  if (!work) work = git::Merger(repository).with_parents(note.base, {note.base}, git::commit_message(item));
  if (!kept_others && repository.resolve(note.commit) && git::same_change(repository, *work, note.commit))
    return;
  git::keep_commit(repository, tab, note.id, *work);
  note.commit = *work;
  lease.write(note);
}

}  // namespace

Fd lock_opened(const WorkDir& work) { return lock_file(work / "opened.lock", plain_wait); }

void keep_opened(const std::string& tab, const WorkDir& work, int number) {
  const Fd lock = lock_opened(work);
  const auto lease = Lease::try_take(work, number);
  const auto note = lease ? lease->note() : std::nullopt;
  if (!note || note->kind != AttemptNote::Kind::opened) return;
  const bool is_last = !lease->has_visitors();
  // Only what `setup` started has the mark. A person's own processes are never ended.
  if (is_last) kill_marked(lease->mark());
  if (!note->base.empty()) keep_changes(tab, *lease, *note, is_last);
  if (is_last) lease->clear();
}

}  // namespace tabq::runner
