// tabq tail: prints the agent's output, from its runner or from the file that the last runner left.
#include <nlohmann/json.hpp>
#include <utility>

#include "tools/attach/run_record.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli/support/runner_calls.hpp"

namespace tabq::cli::tail_verb {

using attach::Frame;
using attach::Role;

constexpr Option follow_option{"follow", "", "Go on printing new lines until the agent ends", 'f'};
constexpr Option lines_option{"lines", "N", "Only the last N lines", 'n'};

std::string_view last_lines(std::string_view text, std::uint64_t count) {
  std::size_t start = text.size();
  for (; count > 0 && start > 0; --count) start = start > 1 ? text.rfind('\n', start - 2) + 1 : 0;
  return text.substr(start);
}

void run(const Args& args) {
  const bool follows = args.has(follow_option);
  if (follows && args.has(json_option)) refuse("--follow prints text, so it cannot go with --json");
  const auto count = args.number(lines_option).value_or(UINT64_MAX);
  auto tab = open_tab(args);

  std::optional<std::string> text;
  std::optional<attach::ExitStatus> ending;
  bool streaming = false;
  const auto on_frame = [&](const Frame& frame) {
    if (frame.type == Frame::Type::exit) ending = attach::read_exit_status(frame.payload);
    if (frame.type != Frame::Type::text) return;
    (text ? *text : text.emplace()) += frame.payload;
    // The runner first sends its saved output, which ends with the first frame that is not full.
    if (!follows || frame.payload.size() == Frame::max_payload) return;
    print(std::exchange(streaming, true) ? *text : last_lines(*text, count));
    flush();
    text->clear();
  };
  if (auto connection = connect_or_fail(tab, {follows ? Role::follow : Role::tail})) {
    follows ? (void)attach::read_frames(*connection, {}, on_frame) : read_reply(tab, *connection, on_frame);
  }
  if (!text) {
    attach::FrameReader kept;
    kept.feed(attach::RunRecord(tab).kept_output().value_or(""));
    while (const auto frame = kept.next()) on_frame(*frame);
  }
  if (!text) fail_on(tab, Code::not_found, "no agent runs", "no output of an earlier one is kept");

  const auto rest = streaming ? std::string_view(*text) : last_lines(*text, count);
  if (args.has(json_option)) {
    const auto status = ending ? nlohmann::ordered_json(ending->status) : nullptr;
    print(
        dump_json(
            {{"tab", printable(tab.name())}, {"running", !ending}, {"exit_status", status}, {"text", rest}}) +
        '\n');
  } else {
    print(rest);
  }
}

const Registration verb(
    "tail", {Group::agents, 20}, run,
    {.summary = "Print the agent's recent output as plain text",
     .synonyms = {"logs", "output"},
     .options = {tab_option, follow_option, lines_option, json_option},
     .details = "It still works after the agent has gone, for as long as the setting keep_output says.",
     .examples = {"tabq tail -n 20", "tabq tail -f -t review"}});

}  // namespace tabq::cli::tail_verb
