#include "prompt_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <filesystem>

#include "../descriptor.hpp"

namespace tabq::runner::night {
namespace {

namespace fs = std::filesystem;

/// Longer than a wait for a weekly limit.
constexpr std::chrono::days keep_time{14};

/// One folder for all tabs, so that one rule of an agent's permissions covers it.
fs::path folder() { return fs::path(state_dir().value()) / "prompts"; }

/// The folder may be one of the user's, with files of their own.
bool is_prompt_file(const fs::directory_entry& file) {
  return fnmatch("tabq-[0-9a-f]???????????????[-][0-9]*.md", file.path().filename().c_str(), 0) == 0;
}

}  // namespace

Result<std::string> write_prompt_file(const std::string& tab, Id id, std::string_view text) {
  sweep_prompt_files();
  try {
    const fs::path path = folder() / fmt::format("tabq-{:016x}-{}.md", std::hash<std::string>()(tab), id);
    const std::string action = "write " + printable(path.string());
    mkdir(path.parent_path().c_str(), S_IRWXU);
    const Descriptor file(
        checked(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR), action));
    write_all(file, text, action);
    return fmt::format("Read the file {} and do what it says.", path.string());
  } catch (const Failure& failure) {
    return failure.error();
  }
}

void sweep_prompt_files() {
  try {
    for (const auto& file : fs::directory_iterator(folder())) {
      if (!is_prompt_file(file)) continue;
      if (file.last_write_time() < fs::file_time_type::clock::now() - keep_time) fs::remove(file);
    }
  } catch (const std::runtime_error&) {
    // There is no folder yet, or another runner is sweeping it.
  }
}

}  // namespace tabq::runner::night
