#include "state_dir.hpp"

#include <fcntl.h>
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <sstream>

#include "base/os/environment.hpp"
#include "base/os/socket.hpp"
#include "base/text/fail.hpp"
#include "shm/types/bytes.hpp"

namespace tabq {
namespace fs = std::filesystem;
namespace {

std::string home() {
  if (std::string set = environment("HOME"); !set.empty()) return set;
  const passwd* user = ::getpwuid(::geteuid());
  if (user == nullptr) fail(Code::invalid, "cannot find a home directory; set TABQ_STATE_DIR");
  return user->pw_dir;
}

}  // namespace

void check_dir_owner(const std::string& path) {
  struct stat facts{};
  if (::stat(path.c_str(), &facts) != 0) return;
  if (!S_ISDIR(facts.st_mode)) fail(Code::refused, "{} is not a directory", path);
  if (facts.st_uid == ::geteuid()) return;
  fail(Code::refused, "{} belongs to user {}, and this is user {}; each user needs a directory of their own",
       path, facts.st_uid, ::geteuid());
}

void make_private_dir(const std::string& path) {
  check_dir_owner(path);
  std::error_code ignored;  // mkdir() below reports the cause.
  fs::create_directories(fs::path(path).parent_path(), ignored);
  if (::mkdir(path.c_str(), 0700) == 0) {
    // The umask may have cleared some of those bits.
    if (::chmod(path.c_str(), 0700) != 0) fail_errno("set the permissions of", path);
    return;
  }
  if (errno != EEXIST) fail_errno("make the directory", path);
  check_dir_owner(path);
  // Other users could replace tabq's files with their own.
  if ((fs::status(path).permissions() & fs::perms::others_write) != fs::perms::none) {
    fail(Code::refused, "{} is a folder that all users share; name one inside it", path);
  }
}

std::string file_stem(std::string_view tab) {
  std::string folded(tab);
  std::string slug;
  for (char& c : folded) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    slug += (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') ? c : '_';
  }
  return fmt::format("{}-{:016x}", slug.substr(0, 32), hash(folded));
}

bool is_file_stem(std::string_view text) {
  const std::size_t dash = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_");
  return dash != 0 && dash <= 32 && text.size() == dash + 17 && text[dash] == '-' &&
         text.find_first_not_of("0123456789abcdef", dash + 1) == std::string_view::npos;
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string StateDir::resolve(const std::string& path) {
  fs::path chosen = path.empty() ? environment("TABQ_STATE_DIR") : path;
  if (chosen.empty()) {
    const fs::path base = environment("XDG_STATE_HOME");
    chosen = (base.is_absolute() ? base : fs::path(home()) / ".local/state") / "tabq";
  }
  chosen = fs::absolute(chosen).lexically_normal();
  return chosen.has_filename() ? chosen : chosen.parent_path();
}

StateDir::StateDir(const std::string& path) : path_(resolve(path)) {
  make_private_dir(path_);
  fd_ = Fd::open(path_, O_RDONLY | O_DIRECTORY);
}

StateDir::StateDir(const std::string& path, AsFound)
    : path_(resolve(path)), fd_(Fd::open(path_, O_RDONLY | O_DIRECTORY)) {}

std::optional<StateDir::LockOwner> StateDir::broker_lock_owner() const {
  const Fd lock(::open(broker_lock().c_str(), O_RDWR | O_CLOEXEC));
  if (!lock || !lock.is_locked(0)) return std::nullopt;
  LockOwner owner;
  std::istringstream(first_line(broker_lock())) >> owner.pid >> owner.boot >> owner.host;
  return owner;
}

sockaddr_un StateDir::address(std::string_view socket) const { return socket_address(fd_, socket); }

}  // namespace tabq
