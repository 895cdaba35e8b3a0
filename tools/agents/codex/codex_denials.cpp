#include "codex_denials.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/text/strings.hpp"
#include "codex_items.hpp"
#include "tools/agents/piped/excerpts.hpp"
#include "tools/agents/protocol/verdict.hpp"

namespace tabq::agents {
namespace {

constexpr std::size_t max_remembered_calls = 1000;
constexpr std::size_t call_bytes = 2000;
constexpr std::size_t rollout_chunk_bytes = std::size_t{1} << 16;

/// Codex itself can only guess from such words that its sandbox stopped a command.
constexpr std::string_view sandbox_words = "read-only file system|operation not permitted|permission denied";
constexpr std::string_view offline_words =
    "could not resolve host|failure in name resolution|network is unreachable|eai_again";
/// How Codex words a refusal for the model.
constexpr std::string_view refusal_words =
    "Rejected(|patch rejected|rejected by |reject command|blocked by PreToolUse hook|requires approval, but|"
    "rejected due to unacceptable risk";

/// Returns the start and the end of a long output, where a command says why it failed.
std::string output_ends(std::string_view output) {
  if (output.size() <= 2 * TextTail::max_bytes) return std::string(output);
  return text_head(output, TextTail::max_bytes) + TextTail(output).text();
}

/// Returns the files of a patch, which has a line such as "*** Add File: a.txt" for each.
std::string describe_patch(std::string_view patch) {
  constexpr std::string_view label = " File: ";
  std::string text = "Edit:";
  for (auto at = patch.find(label); at != patch.npos && text.size() < call_bytes;
       at = patch.find(label, at)) {
    at += label.size();
    text.append(" ").append(patch.substr(at, patch.find('\n', at) - at));
  }
  return text;
}

}  // namespace

std::string describe_raw_call(const Json& item) {
  const auto name = text_member(item, "name");
  const auto input = text_member(item, item.contains("input") ? "input" : "arguments");
  if (name == "apply_patch") return describe_patch(input);
  const Json arguments = parse_object(std::string(input));
  const auto command = text_member(arguments, arguments.contains("cmd") ? "cmd" : "command");
  if (command.starts_with("apply_patch")) return describe_patch(command);
  return command.empty() ? fmt::format("{}: {}", name, input) : describe_command(command);
}

void CodexDenials::set_sandbox(const Json& sandbox) {
  const auto type = text_member(sandbox, "type");
  sandboxed_ = type == "readOnly" || type == "workspaceWrite";
  offline_ = sandboxed_ && member(sandbox, "networkAccess") != true;
}

void CodexDenials::follow_rollout(const std::string& path) {
  rollout_ = Fd::try_open(path, O_RDONLY | O_NONBLOCK);
  if (rollout_ && (!S_ISREG(rollout_.stat().st_mode) || lseek(rollout_.get(), 0, SEEK_END) < 0))
    rollout_ = {};
}

CodexDenials::Call& CodexDenials::call(std::string_view id) {
  id = id.substr(0, call_bytes);
  const auto found = std::ranges::find(calls_, id, &Call::id);
  if (found != calls_.end()) return *found;
  if (calls_.size() >= max_remembered_calls) calls_.pop_front();
  return calls_.emplace_back(Call{std::string(id)});
}

bool CodexDenials::blames_sandbox(std::string_view output) const {
  const auto ends = output_ends(output);
  return (sandboxed_ && mentions_any(ends, sandbox_words)) || (offline_ && mentions_any(ends, offline_words));
}

void CodexDenials::record(const Call& call, bool denied, std::string_view reason) {
  std::erase_if(denials_, [&](const Denial& earlier) { return earlier.tool == call.tool; });
  if (denied && !call.asked && denials_.size() < max_remembered_calls)
    denials_.push_back({call.id, call.tool, text_head(reason, call_bytes)});
}

void CodexDenials::on_asked(std::string_view call_id) { call(call_id).asked = true; }

void CodexDenials::on_finished_item(const Json& item, std::string_view tool) {
  Call& finished = call(text_member(item, "id"));
  finished.tool = text_head(tool, call_bytes);
  finished.shown = true;
  const auto status = text_member(item, "status");
  const bool refused =
      mentions_any(text_member(member(item, "error"), "message").substr(0, call_bytes), refusal_words);
  const bool stopped = blames_sandbox(text_member(item, "aggregatedOutput"));
  record(finished, status == "declined" || (status == "failed" && (refused || stopped)), {});
}

void CodexDenials::on_raw_item(const Json& item) {
  const auto type = text_member(item, "type");
  const auto id = text_member(item, "call_id");
  if (id.empty()) return;
  Call& made = call(id);
  if (!type.ends_with("_output")) {
    if (!made.shown) made.tool = text_head(describe_raw_call(item), call_bytes);
    return;
  }
  // A command that is still running will have an item of its own. A rollout is read after the items, so it
  // must repeat that a call got through.
  if (made.tool.empty() || made.tool.starts_with("write_stdin: ")) return;
  if (made.shown) {
    if (std::ranges::count(denials_, made.id, &Denial::call_id) == 0) record(made, false, {});
    return;
  }
  const auto output = content_text(member(item, "output"));
  // What a tool printed follows a header, and is never taken for a refusal.
  const auto header = std::string_view(output).substr(0, std::min(output.find("Output:"), call_bytes));
  const bool failed = mentions_any(header, "exited with code |exit code: |script failed") &&
                      !mentions_any(header, "exited with code 0|exit code: 0");
  const bool refused = mentions_any(header, refusal_words) && !header.starts_with('{');
  const bool script_refused =
      mentions_any(header, "script failed") && mentions_any(output_ends(output), refusal_words);
  record(made, refused || script_refused || (failed && blames_sandbox(output)), output);
}

std::vector<CodexDenials::Denial> CodexDenials::take() {
  const auto on_record = [this](const Json& line) {
    if (text_member(line, "type") == "response_item") on_raw_item(member(line, "payload"));
  };
  const auto ignore = [](std::string_view /*text*/) {};
  while (rollout_) {
    const auto bytes = read_all(rollout_.get(), rollout_chunk_bytes).value_or("");
    rollout_lines_.feed(bytes, on_record, ignore, ignore);
    if (bytes.size() < rollout_chunk_bytes) break;
  }
  calls_.clear();
  return std::exchange(denials_, {});
}

}  // namespace tabq::agents
