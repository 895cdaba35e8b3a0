#include "run_record.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <filesystem>
#include <random>
#include <sstream>

#include "base/os/environment.hpp"
#include "base/os/fd.hpp"
#include "base/os/proc.hpp"
#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "tabq/text.hpp"

namespace tabq::attach {
namespace {

namespace fs = std::filesystem;

/// A longer command is not remembered, as the tab's settings need the rest of the space for attributes.
constexpr std::size_t max_command_bytes = limits::attribute_bytes / 4;
constexpr std::size_t max_conversation_bytes = 1024;

std::string folder() { return state_dir().value() + "/runs"; }

std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

}  // namespace

std::optional<std::string> RunRecord::get(std::string_view tag) const {
  const auto found = attributes_.find(tag);
  return found != attributes_.end() ? std::optional(found->second) : std::nullopt;
}

void RunRecord::set(const std::string& tag, const std::optional<std::string>& value) {
  tab_.set_attribute(tag, value).value();
  attributes_.erase(tag);
  if (value) attributes_[tag] = *value;
}

std::string RunRecord::path(std::string_view suffix) const {
  return fmt::format("{}/{}{}", folder(), fs::path(get("run.id").value_or("")).filename().string(), suffix);
}

RunCommand RunRecord::command() const {
  const auto joined = get("run.command").value_or("");
  if (!joined.ends_with('\0')) {
    throw Failure(Code::invalid,
                  fmt::format("tab \"{}\" remembers no command; give one: {}", printable(tab_.name()),
                              hint("run", tab_.name(), "-- COMMAND...")));
  }
  const auto words = split(joined, '\0');
  return {{words.begin(), words.end() - 1},
          get("run.directory").value_or(""),
          get("run.profile").value_or(""),
          get("run.conversation").value_or("")};
}

std::optional<std::string> RunRecord::kept_output() const {
  const auto file = path(".out");
  std::error_code missing;
  if (fs::last_write_time(file, missing) <= fs::file_time_type::clock::now()) return {};
  return read_file(file).value_or("");
}

void RunRecord::mark_killed() {
  Id newest = 0;
  tab_.packed_items().value().each([&newest](const Item& item) { newest = std::max(newest, item.id); });
  set("run.killed", std::to_string(newest));
  set_starts({});
}

RunRecord::Starts RunRecord::starts() const {
  Starts starts;
  Millis::rep latest_ms = 0;
  std::istringstream(get("run.starts").value_or("")) >> starts.count >> latest_ms >> starts.last_good;
  starts.latest = Time(Millis(latest_ms));
  return starts;
}

void RunRecord::set_starts(const Starts& starts) {
  if (starts.count <= 0) return set("run.starts", {});
  const auto latest_ms = starts.latest.time_since_epoch().count();
  set("run.starts", fmt::format("{} {} {}", starts.count, latest_ms, starts.last_good));
}

void RunRecord::prepare() {
  if (mkdir(folder().c_str(), 0700) < 0 && errno != EEXIST) fail_errno("make", folder());
  std::random_device random;
  if (!get("run.id")) set("run.id", fmt::format("{:08x}{:08x}", random(), random()));
  set("run.exit", {});
  set("run.killed", {});
}

void RunRecord::begin(const RunCommand& run) {
  std::string command;
  for (const auto& word : run.argv) (command += word) += '\0';
  set_conversation(run.conversation);
  // If the runner is killed between these writes, the old command must not be left with the new directory.
  if (!has_command() || get("run.directory") != run.directory) set("run.command", {});
  set("run.directory", run.directory);
  set("run.profile", unless_empty(run.profile));
  set("run.command", command.size() <= max_command_bytes ? std::optional(command) : std::nullopt);
  // umask() can read the mask only by changing it, which other threads would notice.
  set("run.umask", unless_empty(process_status(getpid(), "Umask")));
  set("run.home", environment("HOME"));
  set("run.shell", environment("SHELL"));
  set("run.pid", std::to_string(getpid()));
}

void RunRecord::set_conversation(const std::string& id) {
  set("run.conversation", id.size() <= max_conversation_bytes ? unless_empty(id) : std::nullopt);
}

void RunRecord::keep_output(std::string_view frames) const {
  const Millis keep = parse_duration(tab_.setting("keep_output").value()).value();
  const auto file = path(".out"), temporary = path(".new.out");
  if (keep == Millis(0)) return (void)unlink(file.c_str());
  const Fd made = Fd::try_open(temporary, O_WRONLY | O_CREAT | O_TRUNC);
  // The file's modification time is when it expires.
  const timespec expiry{std::chrono::ceil<std::chrono::seconds>(keep).count() + time(nullptr)};
  const std::array times{expiry, expiry};
  const bool written = made && write_all(made.get(), frames) && futimens(made.get(), times.data()) == 0;
  if (!written || rename(temporary.c_str(), file.c_str()) < 0) unlink(temporary.c_str());
}

void RunRecord::end(ExitStatus exit) { set("run.exit", std::to_string(exit.status)); }

}  // namespace tabq::attach
