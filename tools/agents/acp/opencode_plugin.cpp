#include "opencode_plugin.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

#include "base/os/fd.hpp"
#include "base/text/fail.hpp"
#include "tabq/tabq.hpp"
#include "tools/agents/protocol/agent_command.hpp"
#include "tools/agents/terminal/profiles/json_env.hpp"

namespace tabq::agents {
namespace {

constexpr std::string_view plugin_source = R"js(import { createInterface } from "node:readline";

const send = (message) => process.stdout.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
const notify = (method, params) => send({ method, params });
const options = [
  { optionId: "once", kind: "allow_once", name: "Allow once" },
  { optionId: "reject", kind: "reject_once", name: "Reject" },
];

export const Tabq = async ({ client }) => {
  const resumed = process.env.TABQ_OPENCODE_SESSION;
  delete process.env.TABQ_OPENCODE_SESSION;
  if (resumed) {
    // The terminal UI first loads this for the conversation's old directory, so the plugin's own will not do.
    const body = { sessionID: resumed, destination: { directory: process.cwd() } };
    await client._client.post({ url: "/experimental/control-plane/move-session", body }).catch(() => {});
  }
  // The terminal UI loads this too, and so does an OpenCode that a tool runs.
  if (!process.argv.includes("acp")) return {};

  const subagents = new Set();
  const asked = new Map(); // The session of each open request.
  let input;
  const onLine = (line) => {
    const { id, method, result } = JSON.parse(line);
    if (method || !asked.has(id)) return;
    const body = { response: result?.outcome?.optionId === "once" ? "once" : "reject" };
    client.postSessionIdPermissionsPermissionId({ path: { id: asked.get(id), permissionID: id }, body });
    asked.delete(id);
  };
  const ask = ({ id, sessionID, permission, patterns, metadata, tool }) => {
    input ??= createInterface({ input: process.stdin }).on("line", (line) => line.includes('"outcome"') && onLine(line));
    asked.set(id, sessionID);
    const toolCall = { toolCallId: tool?.callID ?? id, name: permission, title: patterns.join(" "), rawInput: metadata };
    send({ id, method: "session/request_permission", params: { sessionId: sessionID, toolCall, options } });
  };

  const onPart = ({ type, sessionID: sessionId, reason, tokens, cost, callID, tool, state }) => {
    if (type === "step-finish") {
      const inputTokens = tokens.input + tokens.cache.read + tokens.cache.write;
      notify("_tabq/step", { sessionId, finish: reason, inputTokens, outputTokens: tokens.output + tokens.reasoning, cost });
    } else if (type === "tool" && state.status === "error" && subagents.has(sessionId)) {
      const content = [{ type: "content", content: { type: "text", text: state.error } }];
      const call = { toolCallId: callID, name: tool, status: "failed", rawInput: state.input, content };
      notify("session/update", { sessionId, update: { sessionUpdate: "tool_call_update", ...call } });
    }
  };

  return {
    "chat.message": async ({ sessionID }) => {
      const { data } = await client.session.get({ path: { id: sessionID } });
      if (data?.parentID) subagents.add(sessionID);
    },
    event: async ({ event: { type, properties: about } }) => {
      if (type === "message.part.updated") {
        onPart(about.part);
      } else if (type === "permission.asked" && subagents.has(about.sessionID)) {
        ask(about);
      } else if (type === "session.status" && about.status.type === "retry") {
        notify("_tabq/retry", { message: about.status.message, at: Math.ceil(about.status.next / 1000) });
      } else if (type === "session.error") {
        notify("_tabq/error", { sessionId: about.sessionID, status: about.error?.data?.statusCode });
      }
    },
  };
};
)js";

/// Returns the plugin's folder. The file is replaced atomically, as another worker's agent may be reading it.
std::string write_plugin() {
  std::filesystem::path folder = state_dir().value();
  for (const auto* level : {"launch", "opencode"}) mkdir((folder /= level).c_str(), S_IRWXU);
  const std::string path = folder / "tabq-acp.js";
  if (read_file(path) == plugin_source) return folder;
  const auto temporary = fmt::format("{}.{}", path, getpid());
  const bool written = (std::ofstream(temporary) << plugin_source << std::flush).good();
  checked(written ? rename(temporary.c_str(), path.c_str()) : -1, "write", path);
  return folder;
}

}  // namespace

void add_opencode_plugin(AgentSpec& spec) {
  const std::string name = "OPENCODE_CONFIG_CONTENT";
  const auto users = agent_variable(spec, name);
  const auto merged =
      merge_json_env(users.empty() ? "{}" : users, R"({"plugin": ["{folder}/tabq-acp.js"]})", write_plugin());
  if (!merged) fail(Code::invalid, "the driver acp adds a plugin to {}, but yours is no JSON object", name);
  set_agent_variable(spec, name, *merged);
  if (spec.resume) set_agent_variable(spec, "TABQ_OPENCODE_SESSION", spec.resume->conversation);
}

}  // namespace tabq::agents
