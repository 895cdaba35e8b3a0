#include "doctor.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/os/proc.hpp"
#include "base/os/socket.hpp"
#include "base/text/fail.hpp"
#include "broker/tabs/state_files.hpp"
#include "broker/tabs/tabs.hpp"
#include "checks.hpp"
#include "shm/ring/quick_lock.hpp"
#include "tabq/text.hpp"

namespace tabq::broker {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;

constexpr Millis status_timeout = 2s;
constexpr Millis salvage_timeout = 10min;
constexpr std::size_t reply_bytes = 1 << 20;

json ask(const StateDir& state, const json& request, Millis timeout) {
  const Fd socket = unix_socket(SOCK_STREAM);
  if (!socket || !connect_socket(socket, state.address(StateDir::request_socket)))
    fail_errno("connect to", state / StateDir::request_socket);
  send_text(socket, request.dump() + "\n");
  const auto line = receive_line(socket, reply_bytes, timeout);
  if (!line) fail(Code::no_broker, "the broker ended before it answered");
  json reply = json::parse(*line);
  if (reply.contains("error")) fail(reply.at("code"), "{}", reply.at("error").get<std::string>());
  return reply;
}

Finding check_broker(const StateDir& state) {
  const auto holder = state.broker_lock_owner();
  if (!holder) return {Level::ok, "broker", "none runs; the next verb starts one"};
  if (!holder->boot.empty() && holder->boot != boot_id()) {
    return {Level::warning, "broker",
            fmt::format("process {} of another host, {}, holds {}", holder->pid, holder->host,
                        state.broker_lock()),
            "give each host its own TABQ_STATE_DIR"};
  }
  auto version = attempt(
      [&] { return ask(state, {{"op", "status"}}, status_timeout).at("version").get<std::string>(); });
  if (!version.ok()) {
    return {
        Level::warning, "broker",
        fmt::format("process {} holds {}, but {}", holder->pid, state.broker_lock(), version.error().message),
        fmt::format("if it is stopped, run kill -CONT {0}; otherwise kill {0}", holder->pid)};
  }
  const std::string text = fmt::format("tabqd {} runs as pid {}", version.value(), holder->pid);
  if (version.value() == TABQ_VERSION) return {Level::ok, "broker", text};
  return {Level::warning, "broker", text + ", and the one installed is " TABQ_VERSION,
          "run tabq broker stop; the next verb starts the new one"};
}

/// Salvages in this process or, if a broker runs, asks the broker: only one process may write journals.
std::string salvage_tab(const std::string& state_dir, const std::string& stem) {
  const StateDir state(state_dir);
  const auto lock = attempt([&] { return lock_state_dir(state); });
  if (lock.ok()) return Tabs(state).salvage(stem);
  if (lock.error().code != Code::conflict) throw Failure(lock.error());
  return ask(state, {{"protocol", protocol_version}, {"op", "salvage"}, {"name", stem}}, salvage_timeout)
      .at("text");
}

bool is_damage(const Finding& finding) { return finding.level == Level::damaged; }

std::vector<Finding> check_and_salvage(const StateDir& state, const std::string& stem, bool salvage) {
  std::vector<Finding> findings = check_tab(state, stem);
  const auto damage = std::ranges::find_if(findings, is_damage);
  if (!salvage || damage == findings.end()) return findings;
  auto report = attempt([&] { return salvage_tab(state.path(), stem); });
  if (!report.ok()) {
    damage->fix = "salvage failed: " + report.error().message;
    return findings;
  }
  const std::string subject = damage->subject;
  findings = check_tab(state, stem);
  findings.insert(findings.begin(), {Level::mended, subject, report.value(), "", findings.front().tab});
  return findings;
}

Finding check_lock() {
  if (ring::mutex_fields_known) return {Level::ok, "lock", "a free lock is taken by the fast path"};
  return {Level::ok, "lock",
          "every lock is taken by pthread calls, which is slower and as safe: TABQ_PLAIN_LOCK is 1, or this "
          "system's mutexes are not as the fast path assumes"};
}

/// Checks a state directory and its tabs. Adds to `agents` those that run now or that the broker may start.
void check_instance(const std::string& state_dir, bool salvage, std::vector<Finding>& findings,
                    std::vector<AgentGroup>& agents) {
  const std::string path = StateDir::resolve(state_dir);
  if (!check_directory("state directory", path, "TABQ_STATE_DIR", findings)) return;
  const StateDir state(path, StateDir::AsFound{});
  check_directory("journal directory", state.tabs(), "TABQ_STATE_DIR", findings);
  if (const std::string runtime = RuntimeDir::expected_path(state); !runtime.empty())
    check_directory("runtime directory", runtime, "TABQ_RUNTIME_DIR", findings);
  findings.push_back(check_broker(state));
  if (const auto broker = state.broker_lock_owner(); broker && broker->boot == boot_id())
    agents.push_back({broker->pid, "agents that autostart starts"});
  std::vector<std::string> stems = journal_stems(state);
  std::ranges::sort(stems);
  for (const std::string& stem : stems)
    std::ranges::move(check_and_salvage(state, stem, salvage), std::back_inserter(findings));
  for (const Finding& finding : findings) {
    if (finding.owner_pid != 0)
      agents.push_back({finding.owner_pid, fmt::format("the agent of tab \"{}\"", finding.tab)});
  }
}

}  // namespace

Diagnosis diagnose(const std::string& state_dir, bool salvage) {
  std::vector<Finding> findings;
  std::vector<AgentGroup> agents{{::getpid(), "agents that you detach from here"}};
  const Result<> examined = attempt([&] { check_instance(state_dir, salvage, findings, agents); });
  if (!examined.ok()) {
    findings.push_back({Level::warning, "state directory", examined.error().message,
                        "the checks ended here; mend that, and run tabq doctor again"});
  }
  findings.push_back(check_lock());
  std::ranges::move(check_logout(agents), std::back_inserter(findings));
  constexpr std::array levels{"ok", "mended", "warning", "damaged"};
  json listed = json::array();
  for (const Finding& finding : findings) {
    listed.push_back({{"level", levels.at(static_cast<std::size_t>(finding.level))},
                      {"subject", finding.subject},
                      {"tab", finding.tab},
                      {"text", printable(finding.text)},
                      {"fix", printable(finding.fix)}});
  }
  const json report{{"version", TABQ_VERSION}, {"findings", listed}};
  return {report.dump(-1, ' ', false, json::error_handler_t::replace) + "\n",
          std::ranges::any_of(findings, is_damage)};
}

}  // namespace tabq::broker
