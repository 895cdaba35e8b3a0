#include "places.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "base/os/environment.hpp"
#include "base/text/fail.hpp"
#include "broker/journal/files.hpp"
#include "broker/journal/replay.hpp"

namespace tabq::broker {
namespace fs = std::filesystem;
namespace {

std::vector<fs::path> list(const std::string& directory) {
  std::error_code missing;
  return {fs::directory_iterator(directory, missing), {}};
}

std::string own_folder_prefix() { return fmt::format("/dev/shm/tabq-{}-", ::geteuid()); }

void remove_own_folder(const std::string& path) {
  if (path.starts_with(own_folder_prefix())) ::rmdir(path.c_str());
}

std::string recorded_path(const StateDir& state) { return first_line(state / "runtime"); }

std::string wanted_path() {
  const std::string wanted = environment("TABQ_RUNTIME_DIR");
  return wanted.empty() ? "" : fs::absolute(wanted);
}

std::string prefix_of(const StateDir& state) {
  const struct stat facts = state.fd().stat();
  return fmt::format("{:08x}-", hash(fmt::format("{} {}", facts.st_dev, facts.st_ino)) >> 32);
}

std::string segment_in(const std::string& folder, const std::string& prefix, const std::string& stem) {
  return fmt::format("{}/{}{}.ring", folder, prefix, stem);
}

/// A runner's files are named ID.SUFFIX or ID-MORE.SUFFIX, after the tab's attribute `run.id`.
std::string run_id_of(const fs::path& file) {
  const std::string name = file.filename();
  return name.substr(0, name.find_first_of(".-", 1));
}

}  // namespace

std::string RuntimeDir::expected_path(const StateDir& state) {
  std::string recorded = recorded_path(state);
  return recorded.empty() ? wanted_path() : recorded;
}

std::string RuntimeDir::expected_segment(const StateDir& state, const std::string& stem) {
  return segment_in(expected_path(state), prefix_of(state), stem);
}

RuntimeDir::RuntimeDir(const StateDir& state)
    : state_(state), prefix_(prefix_of(state)), wanted_(wanted_path()), path_(recorded_path(state)) {
  if (path_.empty() || !attempt([&] { check_dir_owner(path_); }).ok() || files().empty()) choose();
}

void RuntimeDir::choose() {
  const std::string before = path_;
  remove_own_folder(before);
  if (wanted_.empty()) {
    // A name that cannot be guessed, so that no other user can take it first.
    path_ = own_folder_prefix() + "XXXXXX";
    if (::mkdtemp(path_.data()) == nullptr) fail_errno("make a folder in", "/dev/shm");
  } else {
    make_private_dir(path_ = wanted_);
  }
  if (path_ == before) return;
  // Overwritten in place, so that a full disk does not keep the broker from starting.
  const Fd record = Fd::open(state_ / "runtime", O_WRONLY | O_CREAT);
  const std::string line = path_ + '\n';
  if (::pwrite(record.get(), line.data(), line.size(), 0) != std::ssize(line) ||
      ::ftruncate(record.get(), std::ssize(line)) != 0) {
    fail_errno("write", state_ / "runtime", Code::disk);
  }
}

std::string RuntimeDir::path() const {
  const std::lock_guard lock(mutex_);
  return path_;
}

void RuntimeDir::ensure() {
  const std::lock_guard lock(mutex_);
  if (!attempt([&] { make_private_dir(path_); }).ok()) choose();
}

void RuntimeDir::remove_if_empty() const { remove_own_folder(path()); }

std::string RuntimeDir::segment(const std::string& stem) const { return segment_in(path(), prefix_, stem); }

std::vector<std::string> RuntimeDir::files() const {
  std::vector<std::string> own;
  for (const fs::path& file : list(path())) {
    if (file.filename().string().starts_with(prefix_)) own.push_back(file);
  }
  return own;
}

std::vector<std::string> journal_stems(const StateDir& state) {
  std::vector<std::string> stems;
  for (const fs::path& file : list(state.tabs())) {
    if (file.extension() == ".journal" && is_file_stem(file.stem().string())) stems.push_back(file.stem());
  }
  return stems;
}

std::string tab_name(const StateDir& state, const std::string& stem) {
  const std::string path = state.journal(stem);
  auto title = attempt([&] { return read_title(real_files().read(path, 0, title_bytes), path).name; });
  if (title.ok() && file_stem(title.value()) == stem) return title.value();
  // A stem keeps a simple name but for its case and its punctuation, and its hash confirms a guess.
  for (const char punctuation : {'_', '-', ' ', '.'}) {
    std::string guess = stem.substr(0, stem.rfind('-'));
    std::ranges::replace(guess, '_', punctuation);
    if (file_stem(guess) == stem) return guess;
  }
  return stem;
}

void remove_drafts(const StateDir& state, const RuntimeDir& runtime) {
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
  const auto holds_something = [&](std::string_view name) {
    struct stat facts{};
    return ::lstat((state / name).c_str(), &facts) == 0 && !S_ISSOCK(facts.st_mode) &&
           (facts.st_size != 0 || !S_ISREG(facts.st_mode));
  };
  std::string foreign;
  for (const std::string_view name : {std::string_view("runtime"), std::string_view("broker.log"),
                                      StateDir::request_socket, StateDir::journal_socket}) {
    if (holds_something(name)) foreign = state / name;
  }
  // The lock file is made before the others and read after them, so two brokers may start at once.
  if (::access(state.broker_lock().c_str(), F_OK) == 0) {
    int pid = 0;
    std::string boot;
    // It is read just once, as the other broker may fill it at any moment.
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
  // The time of a file that is still being written is the present.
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
