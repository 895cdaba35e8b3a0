#include "gemini_launch.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/os/fd.hpp"
#include "gemini_chats.hpp"
#include "tools/agents/piped/excerpts.hpp"
#include "tools/agents/protocol/agent_command.hpp"
#include "tools/agents/trust/trust.hpp"

namespace tabq::agents {
namespace {

/// Whether Gemini CLI will use an API key. With a Google login, recording would hide the account's server
/// from it, and so the quota and the administrator's controls.
bool uses_api_key(const AgentSpec& spec) {
  namespace fs = std::filesystem;
  for (const auto* name : {"GEMINI_CLI_AUTH_OVERRIDE", "GOOGLE_GENAI_USE_GCA", "CLOUD_SHELL"}) {
    if (!agent_variable(spec, name).empty()) return false;
  }
  const auto path_or = [&](const char* name, const fs::path& usual) {
    const auto chosen = agent_variable(spec, name);
    return chosen.empty() ? usual : fs::path(chosen);
  };
  const auto system = path_or("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "/etc/gemini-cli/settings.json");
  const std::array files{
      system, path_or("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", system.parent_path() / "system-defaults.json"),
      gemini_folder(spec) / "settings.json", fs::path(spec.directory) / ".gemini/settings.json"};
  return std::ranges::all_of(files, [](const fs::path& file) {
    const auto settings = Json::parse(read_file(file, 1 << 20).value_or("{}"), nullptr, false, true);
    const auto type = text_member(member(member(settings, "security"), "auth"), "selectedType");
    return settings.is_object() && (type.empty() || is_listed("gemini-api-key vertex-ai gateway", type));
  });
}

}  // namespace

void prepare_gemini(AgentSpec& spec) {
  // In a folder that it does not trust, Gemini CLI ignores its approval mode and the project's settings.
  const std::string trust = "GEMINI_CLI_TRUST_WORKSPACE";
  if (agent_variable(spec, trust).empty() && trusted_folder(Profile::Trust::Settings::gemini, spec))
    set_agent_variable(spec, trust, "true");
  if (flag_values(agent_arguments(spec.command), "--record-responses").empty() && uses_api_key(spec))
    spec.command = with_arguments(spec.command, {std::string(gemini_record_flag)});
}

std::string recorded_finish(const Json& record) {
  std::string_view reason;
  for (const Json& chunk : array_member(record, "response")) {
    const Json& candidates = array_member(chunk, "candidates");
    if (!candidates.empty() && candidates.front().contains("finishReason"))
      reason = text_member(candidates.front(), "finishReason");
  }
  if (is_listed("STOP FINISH_REASON_UNSPECIFIED", reason)) return {};
  if (is_listed("SAFETY RECITATION BLOCKLIST PROHIBITED_CONTENT SPII", reason)) return "refusal";
  return reason == "MAX_TOKENS" ? "max_tokens" : text_head(reason, 100);
}

}  // namespace tabq::agents
