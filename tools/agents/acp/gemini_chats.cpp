#include "gemini_chats.hpp"

#include <vector>

#include "base/os/fd.hpp"
#include "tools/agents/protocol/agent_command.hpp"

namespace tabq::agents {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator();
       at.increment(error))
    paths.push_back(at->path());
  return paths;
}

/// There is one folder for each directory in which Gemini CLI has run.
std::vector<fs::path> project_folders(const AgentSpec& spec) {
  return entries_of(gemini_folder(spec) / "tmp");
}

/// A record's name ends with the start of the id, and its first line has all of it.
bool is_record_of(const fs::path& file, const std::string& conversation) {
  return file.stem().string().ends_with("-" + conversation.substr(0, 8)) &&
         read_file(file, 1024).value_or("").find('"' + conversation + '"') != std::string::npos;
}

}  // namespace

fs::path gemini_folder(const AgentSpec& spec) {
  const auto home = agent_variable(spec, "GEMINI_CLI_HOME");
  return fs::path(home.empty() ? agent_variable(spec, "HOME") : home) / ".gemini";
}

std::optional<fs::path> find_gemini_chat(const AgentSpec& spec, const std::string& conversation) {
  std::optional<fs::path> newest;
  std::error_code error;
  for (const auto& project : project_folders(spec)) {
    for (const auto& file : entries_of(project / "chats")) {
      if (!is_record_of(file, conversation)) continue;
      if (!newest || fs::last_write_time(file, error) > fs::last_write_time(*newest, error)) newest = file;
    }
  }
  return newest;
}

void bring_gemini_chat(const AgentSpec& spec, const std::string& conversation) {
  const auto record = find_gemini_chat(spec, conversation);
  if (!record) return;
  std::error_code error;
  for (const auto& project : project_folders(spec)) {
    if (!fs::equivalent(first_line(project / ".project_root"), spec.directory, error)) continue;
    fs::create_directory(project / "chats", error);
    fs::copy_file(*record, project / "chats" / record->filename(), fs::copy_options::update_existing, error);
  }
}

}  // namespace tabq::agents
