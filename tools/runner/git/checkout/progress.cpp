#include "progress.hpp"

#include "base/os/fd.hpp"
#include "base/text/fail.hpp"
#include "shm/types/bytes.hpp"

namespace tabq::git {
namespace {

/// The file is a checksum, then the fields in this order, each ending in a NUL. A collection starts with its
/// size.
template <class P, class Archive>
void each_field(P& progress, Archive& archive) {
  archive(progress.phase);
  archive(progress.base);
  archive(progress.commit);
  archive(progress.item);
  archive(progress.after_setup);
  archive(progress.private_paths);
  archive(progress.ignored);
  archive(progress.turn_began);
  archive(progress.submodules);
  archive(progress.dirty_submodules);
  archive(progress.conflicts);
  archive(progress.with_markers);
}

struct FieldWriter {
  std::string bytes;

  void operator()(const std::string& text) { (bytes += text) += '\0'; }
  void operator()(std::int64_t number) { (*this)(std::to_string(number)); }
  void operator()(Progress::Phase phase) { (*this)(static_cast<std::int64_t>(phase)); }
  void operator()(const Conflict& conflict) {
    for (const auto& text : {conflict.fingerprint, conflict.ancestor, conflict.ours, conflict.theirs})
      (*this)(text);
  }
  void operator()(const Paths& paths) {
    (*this)(std::ssize(paths));
    for (const auto& path : paths) (*this)(path);
  }
  template <class T>
  void operator()(const std::map<std::string, T>& map) {
    (*this)(std::ssize(map));
    for (const auto& [path, value] : map) {
      (*this)(path);
      (*this)(value);
    }
  }
};

struct FieldReader {
  std::vector<std::string> fields;
  std::size_t taken = 0;

  const std::string& take() { return fields.at(taken++); }
  void operator()(std::string& text) { text = take(); }
  void operator()(std::int64_t& number) { number = std::stoll(take()); }
  void operator()(Progress::Phase& phase) { phase = static_cast<Progress::Phase>(std::stoi(take())); }
  void operator()(Conflict& conflict) { conflict = {take(), take(), take(), take()}; }
  void operator()(Paths& paths) {
    for (auto left = std::stoll(take()); left > 0; --left) paths.insert(take());
  }
  template <class T>
  void operator()(std::map<std::string, T>& map) {
    for (auto left = std::stoll(take()); left > 0; --left) (*this)(map[take()]);
  }
};

std::string checksum_line(std::string_view fields) { return fmt::format("{:016x}\n", hash(fields)); }

}  // namespace

std::optional<Progress> Progress::load(const fs::path& folder) {
  Progress progress;
  if (!is_present(folder / "progress")) return progress;
  const auto bytes = read_file(folder / "progress").value_or("");
  const auto fields = std::string_view(bytes).substr(bytes.find('\n') + 1);
  if (!bytes.starts_with(checksum_line(fields))) return {};
  FieldReader reader{records(fields)};
  each_field(progress, reader);
  return progress;
}

void Progress::save(const fs::path& folder) const {
  FieldWriter writer;
  each_field(*this, writer);
  put_file(folder / "progress.new", checksum_line(writer.bytes) + writer.bytes);
  fs::rename(folder / "progress.new", folder / "progress");
}

}  // namespace tabq::git
