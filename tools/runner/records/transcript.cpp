#include "transcript.hpp"

#include <fcntl.h>

#include <filesystem>

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"

namespace tabq::runner {
namespace {

using Kind = agents::TranscriptEntry::Kind;

constexpr std::size_t file_bytes = std::size_t{512} << 10;
/// Tools print whole files, which would push the conversation out.
constexpr std::size_t tool_bytes = std::size_t{4} << 10;
constexpr std::size_t entry_bytes = std::size_t{128} << 10;

/// Keeps the start and the end of a long text.
std::string without_middle(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  const std::size_t from = complete_utf8_size(text.substr(0, bytes / 2));
  const std::size_t to = complete_utf8_size(text.substr(0, text.size() - bytes / 2));
  return fmt::format("{}\n[{} bytes are left out]\n{}", text.substr(0, from), grouped(to - from),
                     text.substr(to));
}

std::string with_margin(std::string_view text, std::size_t bytes, std::string_view first,
                        std::string_view rest) {
  const std::string kept = without_middle(trim_end(text), bytes);
  std::string lines;
  if (kept.empty()) return lines;
  for (const auto line : split(kept, '\n')) lines.append(lines.empty() ? first : rest).append(line) += '\n';
  return lines;
}

std::string as_text(const agents::TranscriptEntry& entry) {
  switch (entry.kind) {
    case Kind::reply:
      return with_margin(entry.text, entry_bytes, "", "");
    case Kind::tool_call:
      return with_margin(entry.text, tool_bytes, "[tool] ", "       ");
    case Kind::tool_result:
      return with_margin(entry.text, tool_bytes, "     | ", "     | ");
    case Kind::notice:
      return with_margin(entry.text, entry_bytes, "[note] ", "       ");
    case Kind::prompt:
      return with_margin(entry.text, entry_bytes, "> ", "> ");
    case Kind::check:
      return with_margin(entry.text, entry_bytes, "[check] ", "      | ");
    case Kind::output:
      break;
  }
  return without_middle(entry.text, file_bytes);
}

bool is_same_file(const Fd& one, const Fd& other) { return one.stat().st_ino == other.stat().st_ino; }

}  // namespace

TranscriptWriter::TranscriptWriter(const WorkDir& work, Id id)
    : path_(work.transcript(id)), older_path_(work.older_transcript(id)) {}

void TranscriptWriter::add(const agents::TranscriptEntry& entry) {
  (void)attempt([&] {
    const std::string text = as_text(entry);
    if (text.empty()) return;
    if (!file_) open();
    if (line_open_ && entry.kind != Kind::output) append("\n");
    append(text);
  });
}

void TranscriptWriter::open() {
  make_folders_synced(std::filesystem::path(path_).parent_path());
  file_ = Fd::open(path_, O_RDWR | O_CREAT | O_APPEND);
  size_ = file_.size();
  char last = '\n';
  if (size_ > 0 && ::pread(file_.get(), &last, 1, static_cast<off_t>(size_ - 1)) == 1)
    line_open_ = last != '\n';
}

void TranscriptWriter::append(std::string_view text) {
  if (size_ >= file_bytes) {
    checked(::rename(path_.c_str(), older_path_.c_str()), "rename", path_);
    file_ = Fd();
    open();
  }
  if (!write_all(file_.get(), text)) fail_errno("write", path_);
  size_ += text.size();
  line_open_ = text.back() != '\n';
}

TranscriptReader::TranscriptReader(const WorkDir& work, Id id)
    : path_(work.transcript(id)), older_path_(work.older_transcript(id)) {}

std::string TranscriptReader::read() {
  // The newer is opened first. If it becomes the older meanwhile, it is opened twice, and nothing is missed.
  Fd newer = Fd::try_open(path_, O_RDONLY);
  Fd older = Fd::try_open(older_path_, O_RDONLY);
  const auto rest = [&] { return file_ ? read_all(file_.get()).value_or("") : ""; };
  std::string text = rest();
  if (file_ && newer && is_same_file(file_, newer)) return text;
  for (Fd* next : {&older, &newer}) {
    if (!*next || (file_ && is_same_file(file_, *next))) continue;
    file_ = std::move(*next);
    text += rest();
  }
  return text;
}

}  // namespace tabq::runner
