#include "prompt_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>

#include "base/os/fd.hpp"
#include "base/text/fail.hpp"

namespace tabq::runner {
namespace {

namespace fs = std::filesystem;

/// Files are kept this long, as the agent may read one again in a later turn of its conversation.
constexpr std::chrono::days keep_time{14};

/// All tabs share one folder, so that one rule in an agent's permissions allows reading the files.
fs::path folder() { return fs::path(state_dir().value()) / "prompts"; }

/// Tests the name, so that the user's own files in the folder are never deleted.
bool is_prompt_file(const fs::directory_entry& file) {
  return fnmatch("tabq-[0-9a-f]???????????????[-][0-9]*.md", file.path().filename().c_str(), 0) == 0;
}

std::string file_prefix(const std::string& tab) {
  return fmt::format("tabq-{:016x}-", std::hash<std::string>()(tab));
}

/// Whether the file's item is still in its tab. An item may wait for weeks, as at a monthly usage limit, and
/// then need the file. Throws if the tab cannot be read.
bool has_unfinished_item(const std::string& file_name) {
  for (const std::string& name : list_tabs().value()) {
    const std::string prefix = file_prefix(name);
    if (!file_name.starts_with(prefix)) continue;
    auto tab = Tab::open(name, {.create = false, .lock_timeout = Millis(100)}).value();
    const auto item = tab.item(std::strtoull(&file_name[prefix.size()], nullptr, 10));
    return item.ok() || item.error().code != Code::not_found;
  }
  return false;
}

}  // namespace

Result<std::string> write_prompt_file(const std::string& tab, Id id, std::string_view text) {
  remove_old_prompt_files();
  try {
    const fs::path path = folder() / fmt::format("{}{}.md", file_prefix(tab), id);

    mkdir(path.parent_path().c_str(), S_IRWXU);
    const Fd file = Fd::try_open(path, O_WRONLY | O_CREAT | O_TRUNC);
    if (!file || !write_all(file.get(), text)) fail_errno("write", path.string());
    return fmt::format("Read the file {} and do what it says.", path.string());
  } catch (const Failure& failure) {
    return failure.error();
  }
}

void remove_old_prompt_files() {
  try {
    for (const auto& file : fs::directory_iterator(folder())) {
      if (!is_prompt_file(file)) continue;
      const bool old = file.last_write_time() < fs::file_time_type::clock::now() - keep_time;
      if (old && !has_unfinished_item(file.path().filename())) fs::remove(file);
    }
  } catch (const std::runtime_error&) {
    // There is no folder yet, another runner is sweeping it, or a tab cannot be read.
  }
}

}  // namespace tabq::runner
