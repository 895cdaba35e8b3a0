#include "state_files.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "base/os/proc.hpp"
#include "broker/journal/replay.hpp"
#include "log.hpp"

namespace tabq::broker {
namespace fs = std::filesystem;
namespace {

std::vector<fs::path> list(const std::string& directory) {
  std::error_code missing;
  return {fs::directory_iterator(directory, missing), {}};
}

/// A runner's files are named ID.SUFFIX or ID-MORE.SUFFIX, after the tab's attribute `run.id`.
std::string run_id_of(const fs::path& file) {
  const std::string name = file.filename();
  return name.substr(0, name.find_first_of(".-", 1));
}

}  // namespace

// Takes two locks. The directory's lock survives the deletion of the lock file. The file's lock also works
// across hosts, and the file says which process has it.
Fd lock_state_dir(const StateDir& state) {
  Fd lock = Fd::open(state.broker_lock(), O_RDWR | O_CREAT);
  if (!lock.try_lock(0) || (::flock(state.fd().get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)) {
    fail(Code::conflict, "a broker already runs for {}", state.path());
  }
  // Overwritten in place, so that a full disk does not keep the broker from starting.
  const std::string holder = fmt::format("{} {} {}\n", ::getpid(), boot_id(), host_name());
  if (::pwrite(lock.get(), holder.data(), holder.size(), 0) < 0) log("cannot write " + state.broker_lock());
  return lock;
}

std::vector<std::string> journal_stems(const StateDir& state) {
  std::vector<std::string> stems;
  for (const fs::path& file : list(state.tabs())) {
    if (file.extension() == ".journal" && is_file_stem(file.stem().string())) stems.push_back(file.stem());
  }
  return stems;
}

std::string tab_name(const StateDir& state, const std::string& stem) {
  auto header = attempt([&] { return read_tab_header(state.journal(stem)).name; });
  if (header.ok() && file_stem(header.value()) == stem) return header.value();
  // Guess the name: a stem is the name in lower case with "_" for punctuation, and a hash to test a guess.
  for (const char punctuation : {'_', '-', ' ', '.'}) {
    std::string guess = stem.substr(0, stem.rfind('-'));
    std::ranges::replace(guess, '_', punctuation);
    if (file_stem(guess) == stem) return guess;
  }
  return stem;
}

void remove_temp_files(const StateDir& state, const RuntimeDir& runtime) {
  std::vector<fs::path> files = list(state.tabs());
  std::erase_if(files, [](const fs::path& file) {
    return file.stem().extension() != ".journal" || !is_file_stem(file.stem().stem().string());
  });
  for (const std::string& file : runtime.files()) files.emplace_back(file);
  for (const fs::path& file : files) {
    if (file.extension() == ".new" || file.extension() == ".full") ::unlink(file.c_str());
  }
}

void adopt_directory(const StateDir& state) {
  const auto is_occupied = [&](std::string_view name) {
    struct stat info{};
    return ::lstat((state / name).c_str(), &info) == 0 && !S_ISSOCK(info.st_mode) &&
           (info.st_size != 0 || !S_ISREG(info.st_mode));
  };
  std::string foreign;
  for (const std::string_view name : {std::string_view("runtime"), std::string_view("broker.log"),
                                      StateDir::request_socket, StateDir::journal_socket}) {
    if (is_occupied(name)) foreign = state / name;
  }
  // The lock file is made before the others and read after them, so two brokers may start at once.
  if (::access(state.broker_lock().c_str(), F_OK) == 0) {
    int pid = 0;
    std::string boot;
    // Read it only once, as the other broker may write it at any moment.
    const std::string holder = first_line(state.broker_lock());
    std::istringstream(holder) >> pid >> boot;
    const bool is_ours = holder.empty() || (pid != 0 && !boot.empty());
    foreign = is_ours ? "" : state.broker_lock();
  }
  if (!foreign.empty() && journal_stems(state).empty()) {
    fail(Code::refused, "tabq did not make {}, and needs that name; set TABQ_STATE_DIR to another folder",
         foreign);
  }
  (void)Fd::open(state.broker_lock(), O_RDWR | O_CREAT);
}

void remove_expired_output(const StateDir& state, const std::function<std::set<std::string>()>& run_ids) {
  // Leave a margin, because a file that is still being written has the current time.
  const auto expired = fs::file_time_type::clock::now() - std::chrono::seconds(10);
  std::optional<std::set<std::string>> ids;
  for (const fs::path& file : list(state / "runs")) {
    std::error_code missing;
    if (file.extension() != ".out" || fs::last_write_time(file, missing) >= expired) continue;
    if (!ids) ids = run_ids();
    if (ids->contains(run_id_of(file))) ::unlink(file.c_str());
  }
}

void remove_run_files(const StateDir& state, const Attributes& attributes) {
  const auto id = attributes.find("run.id");
  if (id == attributes.end()) return;
  for (const fs::path& file : list(state / "runs")) {
    if (run_id_of(file) == id->second) ::unlink(file.c_str());
  }
}

}  // namespace tabq::broker
