#include "session_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "base/os/fd.hpp"
#include "base/os/proc.hpp"
#include "base/os/process_tree.hpp"
#include "base/text/strings.hpp"
#include "prompt_match.hpp"

namespace tabq::agents {
namespace {

using Path = std::filesystem::path;
using SessionFormat = Profile::Status::Session;

/// How long after an Enter, and how often, to look for a conversation that Gemini CLI has resumed.
constexpr Millis resume_watch_time{10000};
constexpr Millis resume_poll_time{200};
/// The same, after a start that is to resume one.
constexpr Millis resume_start_time{60000};
/// The wait before each search for a turn's file doubles from the first of these to the second.
constexpr Millis first_search_wait{250};
constexpr Millis last_search_wait{8000};
/// A file's modification time comes from a coarser clock, which on some file systems has only seconds.
constexpr Millis file_time_error{1000};
constexpr std::size_t first_read_bytes = std::size_t{64} << 10;
/// A turn's records are looked for in this much of a file's end.
constexpr std::size_t max_read_bytes = std::size_t{32} << 20;

/// The clock that the agent stamps its records with.
Time record_clock() { return std::chrono::floor<Millis>(std::chrono::system_clock::now()); }

/// Lists a folder, and stops at any error: a process's folder in /proc may vanish meanwhile.
std::vector<Path> entries_of(const Path& folder) {
  std::vector<Path> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    paths.push_back(at->path());
  }
  return paths;
}

/// Returns the session files, which Codex calls rollouts, that any process of the agent has open.
std::set<Path> open_rollouts() {
  std::set<Path> files;
  for (const pid_t pid : descendants(getpid())) {
    for (const auto& link : entries_of(proc_path(pid, "fd"))) {
      std::error_code closed;
      auto file = std::filesystem::read_symlink(link, closed);
      if (file.filename().string().starts_with("rollout-")) files.insert(std::move(file));
    }
  }
  return files;
}

Path gemini_home(pid_t pid) {
  std::string home;
  for (const std::string& variable : proc_records(pid, "environ")) {
    auto value = variable.substr(variable.find('=') + 1);
    if (variable.starts_with("GEMINI_CLI_HOME=") && !value.empty()) return value;
    if (variable.starts_with("HOME=")) home = value;
  }
  return home;
}

/// Returns the session folder of the project that the agent works in, or an empty path. The last Gemini CLI
/// process decides, since an earlier one may only have relaunched it in a git worktree. Other descendants,
/// such as shells, count only while no folder has been found.
Path gemini_folder() {
  Path found;
  for (const pid_t pid : descendants(getpid())) {
    const std::string command = first_line(proc_path(pid, "cmdline"));
    if (!found.empty() && command.find("gemini") == command.npos) continue;
    for (const auto& project : entries_of(gemini_home(pid) / ".gemini" / "tmp")) {
      const std::string root = first_line(project / ".project_root");
      std::error_code missing;
      if (std::filesystem::equivalent(root, proc_path(pid, "cwd"), missing)) found = project / "chats";
    }
  }
  return found;
}

/// Reads a file's lines from the last to the first, as a PreviousLine.
class BackwardReader {
 public:
  explicit BackwardReader(const Path& path) : file_(path, std::ios::binary | std::ios::ate) {
    unread_ = file_ ? static_cast<std::size_t>(file_.tellg()) : 0;
  }

  std::optional<std::string> operator()() {
    while (buffer_.rfind('\n') == buffer_.npos && read_more()) {
    }
    if (buffer_.empty()) return {};
    const auto start = buffer_.rfind('\n') + 1;
    auto line = buffer_.substr(start);
    buffer_.resize(start == 0 ? 0 : start - 1);
    return line;
  }

 private:
  bool read_more() {
    const auto count =
        std::min({unread_, std::max(first_read_bytes, buffer_.size()), max_read_bytes - read_});
    std::string bytes(count, '\0');
    file_.seekg(static_cast<std::streamoff>(unread_ - count));
    if (count == 0 || !file_.read(bytes.data(), std::ssize(bytes))) return false;
    unread_ -= count;
    read_ += count;
    buffer_.insert(0, bytes);
    return true;
  }

  std::ifstream file_;
  std::size_t unread_ = 0;
  std::size_t read_ = 0;
  std::string buffer_;
};

}  // namespace

SessionFiles::SessionFiles(SessionFormat format) : format_(format), turn_start_(record_clock()) {
  if (format == SessionFormat::codex) ui_log_ = memory_file("codex-ui-log");
}

Strings SessionFiles::variables() const {
  if (format_ != SessionFormat::codex) return {};
  return {"CODEX_TUI_RECORD_SESSION=1",
          fmt::format("CODEX_TUI_SESSION_LOG_PATH=/proc/{}/fd/{}", getpid(), ui_log_.get())};
}

void SessionFiles::begin_turn() {
  turn_start_ = record_clock();
  search_at_ = no_deadline;
}

void SessionFiles::on_submit(std::string_view sent, Instant now) {
  if (format_ != SessionFormat::codex && format_ != SessionFormat::gemini) return;
  search_for_ = sent;
  search_wait_ = first_search_wait;
  search_at_ = now + search_wait_;
}

void SessionFiles::on_hook(const HookEvent& event) {
  if (event.word == HookEvent::conversation) conversation_ = trim_end(event.text);
  if (event.word == HookEvent::session && format_ != SessionFormat::none) set_file(trim_end(event.text));
}

void SessionFiles::set_file(const Path& file) {
  search_at_ = no_deadline;
  std::error_code missing;
  if (file == file_ || file.empty()) return;
  // Claude Code names its file after the conversation, and may not have written it yet.
  auto id = format_ == SessionFormat::claude ? file.stem().string()
            : is_regular_file(file, missing) ? recorded_conversation(format_, first_line(file))
                                             : "";
  if (id.empty()) return;
  file_ = file;
  conversation_ = std::move(id);
}

std::optional<std::string> SessionFiles::take_conversation(Instant now) {
  if (now >= search_at_) {
    search_wait_ *= 2;
    search_at_ = search_wait_ <= last_search_wait ? now + search_wait_ : no_deadline;
    read_turn(search_for_);
  }
  if (conversation_.empty() || conversation_ == taken_conversation_) return {};
  return taken_conversation_ = conversation_;
}

std::vector<Path> SessionFiles::changed_since(Time time) {
  std::vector<Path> files;
  if (format_ == SessionFormat::codex) {
    std::ranges::copy(open_rollouts(), std::back_inserter(files));
  } else if (format_ == SessionFormat::gemini) {
    if (folder_.empty()) folder_ = gemini_folder();
    files = entries_of(folder_);
  }
  std::erase_if(files, [&](const Path& file) {
    struct stat facts{};
    if (file.extension() != ".jsonl" || stat(file.c_str(), &facts) < 0 || !S_ISREG(facts.st_mode))
      return true;
    const Time changed(Millis(facts.st_mtim.tv_sec * 1000 + facts.st_mtim.tv_nsec / 1'000'000));
    return changed + file_time_error < time;
  });
  return files;
}

std::optional<RecordedTurn> SessionFiles::read_turn(std::string_view sent) {
  std::map<Path, RecordedTurn> turns;
  for (const auto& file : changed_since(turn_start_)) {
    BackwardReader reader(file);
    auto turn = recorded_turn(format_, std::ref(reader), turn_start_);
    if (turn) turns[file] = std::move(*turn);
  }
  const auto has_prompt = [&](const auto& entry) {
    return !sent.empty() && std::ranges::any_of(entry.second.prompts, [&](const std::string& prompt) {
      return prompt_matches(sent, prompt, true);
    });
  };
  const bool matched = std::ranges::any_of(turns, has_prompt);
  if (matched) std::erase_if(turns, std::not_fn(has_prompt));
  if (matched && turns.size() == 1) our_file_ = turns.begin()->first;
  if (const auto found = turns.find(our_file_); found != turns.end()) {
    set_file(our_file_);
    found->second.is_ours = true;
    return std::move(found->second);
  }
  if (turns.size() != 1) return {};
  // Another tab may share Gemini CLI's folder, but only this agent has Codex's file open.
  if (format_ == SessionFormat::codex) set_file(turns.begin()->first);
  return std::move(turns.begin()->second);
}

void SessionFiles::await_resume(Instant now) {
  loading_ = format_ == SessionFormat::gemini;
  entered_at_ = record_clock();
  watch_until_ = now + resume_start_time;
}

void SessionFiles::on_enter(Instant now) {
  if (now >= watch_until_) entered_at_ = record_clock();
  watch_until_ = now + resume_watch_time;
}

bool SessionFiles::switched(Instant now) {
  if (format_ == SessionFormat::codex) return read_ui_log();
  deadline_ = no_deadline;
  loading_ &= now < watch_until_;
  if (format_ != SessionFormat::gemini || now >= watch_until_) return false;
  deadline_ = now + resume_poll_time;
  for (const auto& file : changed_since(entered_at_)) {
    BackwardReader reader(file);
    if (!gemini_resumed(std::ref(reader))) continue;
    our_file_ = file;
    watch_until_ = now;
    return !std::exchange(loading_, false);
  }
  return false;
}

bool SessionFiles::read_ui_log() {
  const auto added = read_all(ui_log_.get()).value_or("");
  if (added.empty()) return false;
  // Free the memory of what has been read.
  (void)fallocate(ui_log_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                  lseek(ui_log_.get(), 0, SEEK_CUR));
  const auto text = ui_log_line_ + added;
  auto lines = split(text, '\n');
  ui_log_line_ = lines.back();
  lines.pop_back();
  return std::ranges::count_if(lines, [&](auto line) { return ui_.switches(std::string(line)); }) > 0;
}

}  // namespace tabq::agents
