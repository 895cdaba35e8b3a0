// tabq hook: forwards an event from the agent's hooks to its runner.
#include <unistd.h>

#include <array>
#include <iostream>
#include <nlohmann/json.hpp>

#include "tools/agents/terminal/status/hook_server.hpp"
#include "tools/cli/command_line/verb.hpp"

namespace tabq::cli::hook_verb {

constexpr Option field_option{"field", "NAME",
                              "The input is a JSON object, and this field of it is the text"};

void run(const Args& args) {
  using agents::HookEvent;
  HookEvent event{args.operands[0]};
  const std::array words{HookEvent::prompt,   HookEvent::try_tool,     HookEvent::tool,    HookEvent::reply,
                         HookEvent::switched, HookEvent::conversation, HookEvent::session, HookEvent::usage};
  if (!parse_signal(event.word) && std::ranges::count(words, event.word) == 0) {
    refuse(in_quotes(event.word) +
           " is not an event: give prompt, try, tool, reply, switched, conversation, session, usage, or a "
           "status of tabq report");
  }
  if (isatty(STDIN_FILENO) == 0) event.text.assign(std::istreambuf_iterator<char>(std::cin), {});
  if (const auto field = args.text(field_option)) {
    auto object = nlohmann::ordered_json::parse(event.text, nullptr, false, true);
    if (!object.is_object()) refuse("--field needs a JSON object on standard input");
    event.text = object[*field].is_string() ? object[*field].get<std::string>() : "";
  }
  agents::send_hook_event(event);
}

const Registration verb(
    "hook", {Group::profiles, 40}, run,
    {.summary = "Pass an event and its text to tabq run, from an agent's hook",
     .operands = {"prompt|try|tool|reply|switched|conversation|session|usage|STATUS", 1, 1},
     .options = {field_option},
     .details = "The text comes from standard input: the prompt that the agent received, a tool's name, the\n"
                "agent's reply, the conversation's id, the session file's path, or the detail of a status\n"
                "(see tabq report). For usage it is a JSON object with any of input_tokens, output_tokens\n"
                "and cost_usd since the last, and model. It prints nothing, and does nothing outside tabq\n"
                "run and tabq work --driver terminal.",
     .examples = {"tabq hook reply --field last_assistant_message", "echo 'over quota' | tabq hook limit"}});

}  // namespace tabq::cli::hook_verb
