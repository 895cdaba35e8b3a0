// attach, tail and kill.
#include "tools/cli/terminals.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/os/proc.hpp"
#include "base/os/process_tree.hpp"
#include "tools/attach/client.hpp"
#include "tools/attach/run_record.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/tabs.hpp"
#include "tools/term/terminal.hpp"

namespace tabq::cli {
namespace {

using attach::Frame;
using attach::Role;

constexpr Option read_only_option{"read-only", "", "Only watch: no keys, and no effect on its size", 'r'};
constexpr Option follow_option{"follow", "", "Go on printing new lines until the agent ends", 'f'};
constexpr Option lines_option{"lines", "N", "Only the last N lines", 'n'};
constexpr Millis answer_time{10000};

[[noreturn]] void fail_on(const Tab& tab, Code code, std::string_view problem, std::string_view advice) {
  throw Failure(code, fmt::format("{} in tab {}; {}", problem, in_quotes(tab.name()), advice));
}

/// A runner that is stopped would never answer.
std::optional<attach::FrameSocket> call(Tab& tab, const attach::Hello& hello) {
  if (is_stopped(tab.status().value().owner_pid)) {
    fail_on(tab, Code::busy, "the runner is suspended", "continue it with fg in its terminal");
  }
  return attach::connect_to_runner(tab, hello);
}

void ask(Tab& tab, attach::FrameSocket& connection, const std::function<void(const Frame&)>& hear) {
  if (attach::read_frames(connection, answer_time, hear)) return;
  fail_on(tab, Code::timeout, "the runner does not answer", "its own terminal may have stopped reading");
}

Exit attach(const Args& args) {
  if (!term::Terminal::present()) refuse("attach needs a terminal; tabq tail -f prints the output as text");
  auto tab = open_tab(args);
  const pid_t owner = tab.status().value().owner_pid;
  if (owner != 0 && std::ranges::count(descendants(owner), getpid()) > 0) {
    refuse("this terminal is already inside tab " + in_quotes(tab.name()) + "; name another with -t");
  }
  const std::string detach_key = tab.setting("detach_key").value();
  auto connection =
      call(tab, {args.has(read_only_option) ? Role::watch : Role::control, term::Terminal::size(), true});
  if (!connection)
    fail_on(tab, Code::not_found, "no agent runs",
            fmt::format("start one with {}, or see {}", hint("run", tab.name()), hint("tail", tab.name())));
  const auto [detached, ending] = attach::attach(*connection, detach_key);
  if (!detached && !ending)
    fail_on(tab, Code::system, "the runner has gone", "see " + hint("why", tab.name()));
  note(ending ? fmt::format("the agent has ended, with status {}", ending->status)
              : "detached from tab " + in_quotes(tab.name()));
  return static_cast<Exit>(ending ? ending->status : 0);
}

std::string_view last_lines(std::string_view text, std::uint64_t count) {
  std::size_t start = text.size();
  for (; count > 0 && start > 0; --count) start = start > 1 ? text.rfind('\n', start - 2) + 1 : 0;
  return text.substr(start);
}

Exit tail(const Args& args) {
  const bool follows = args.has(follow_option);
  if (follows && args.has(json_option)) refuse("--follow prints text, so it cannot go with --json");
  const auto count = args.number(lines_option).value_or(UINT64_MAX);
  auto tab = open_tab(args);

  std::optional<std::string> text;
  std::optional<attach::ExitStatus> ending;
  bool streaming = false;
  const auto hear = [&](const Frame& frame) {
    if (frame.type == Frame::Type::exit) ending = attach::read_exit_status(frame.payload);
    if (frame.type != Frame::Type::text) return;
    (text ? *text : text.emplace()) += frame.payload;
    // The retained output ends with the first frame that is not full.
    if (!follows || frame.payload.size() == Frame::max_payload) return;
    print(std::exchange(streaming, true) ? *text : last_lines(*text, count));
    flush();
    text->clear();
  };
  if (auto connection = call(tab, {follows ? Role::follow : Role::tail})) {
    follows ? (void)attach::read_frames(*connection, {}, hear) : ask(tab, *connection, hear);
  }
  if (!text) {
    attach::FrameReader kept;
    kept.feed(attach::RunRecord(tab).kept_output().value_or(""));
    while (const auto frame = kept.next()) hear(*frame);
  }
  if (!text) fail_on(tab, Code::not_found, "no agent runs", "no output of an earlier one is kept");

  const auto rest = streaming ? std::string_view(*text) : last_lines(*text, count);
  if (!args.has(json_option)) {
    print(rest);
  } else {
    print(fmt::format("{{\"tab\":{},\"running\":{},\"exit_status\":{},\"text\":{}}}\n",
                      json_piece(printable(tab.name())), !ending,
                      ending ? std::to_string(ending->status) : "null", json_piece(rest)));
  }
  return Exit::done;
}

Exit kill(const Args& args) {
  auto tab = open_tab(args);
  if (!attach::kill_agent(tab)) note("no agent was running in tab " + in_quotes(tab.name()));
  return commit(tab);
}

}  // namespace

SeenScreen seen_screen(Tab& tab) {
  SeenScreen seen;
  if (auto connection = call(tab, {Role::screen})) {
    ask(tab, *connection, [&](const Frame& frame) {
      if (frame.type == Frame::Type::text) seen.text += frame.payload;
      if (frame.type == Frame::Type::verdict) seen.verdict += frame.payload;
    });
  }
  if (seen.text.empty())
    fail_on(tab, Code::not_found, "no agent runs", hint("tail", tab.name()) + " has the last one's output");
  return seen;
}

Commands terminal_commands() {
  return {
      {.name = "attach",
       .summary = "Show a running agent in this terminal",
       .options = {tab_option, read_only_option},
       .details = "Ctrl-\\ (the setting detach_key) leaves it running, as does closing the terminal.\n"
                  "Several terminals may attach at once. If the agent ends, the exit status is the agent's.",
       .examples = {"tabq attach", "tabq attach -t review --read-only"},
       .run = attach},
      {.name = "tail",
       .summary = "Print the agent's recent output as plain text",
       .options = {tab_option, follow_option, lines_option, json_option},
       .details = "It still works after the agent has gone, for as long as the setting keep_output says.",
       .examples = {"tabq tail -n 20", "tabq tail -f -t review"},
       .run = tail},
      {.name = "kill",
       .summary = "End the agent and all that it started",
       .options = {tab_option},
       .details =
           "They get SIGTERM and SIGHUP, and SIGKILL after 3 seconds. An item in a turn stops as exited.\n"
           "tabq up leaves the tab alone, and autostart waits for a new item.",
       .examples = {"tabq kill -t review"},
       .run = kill},
  };
}

}  // namespace tabq::cli
