#include "fake_disk.hpp"

#include <algorithm>
#include <numeric>

namespace tabq::test {
namespace {

using broker::DiskFailure;

constexpr std::size_t sector_bytes = 512;

void put(std::string& file, std::uint64_t offset, std::string_view bytes) {
  file.resize(std::max(file.size(), offset + bytes.size()));
  bytes.copy(&file[offset], bytes.size());
}

}  // namespace

class FakeDisk::OpenFile : public broker::File {
 public:
  OpenFile(FakeDisk& disk, std::string path, std::shared_ptr<Inode> inode)
      : disk_(disk), path_(std::move(path)), inode_(std::move(inode)) {}

  std::size_t write(std::uint64_t offset, std::string_view bytes) override {
    const int error = begin(Step::write);
    if (error != 0 || disk_.short_writes) bytes = bytes.substr(0, 1 + disk_.random_() % bytes.size());
    put(inode_->cached, offset, bytes);
    for (std::size_t done = 0; done < bytes.size(); done += inode_->unsynced.back().bytes.size()) {
      const std::uint64_t at = offset + done;
      inode_->unsynced.push_back({at, std::string(bytes.substr(done, sector_bytes - at % sector_bytes))});
    }
    if (error != 0) throw DiskFailure("write", path_, error);
    return bytes.size();
  }

  void sync() override {
    const int error = begin(Step::sync);
    inode_->synced = disk_.content_after(error != 0 ? Cut::keeps_some_in_any_order : Cut::keeps_all, *inode_);
    inode_->unsynced.clear();
    if (error != 0) throw DiskFailure("sync", path_, error);
  }

 private:
  int begin(Step step) {
    disk_.retries += inode_->failed ? 1 : 0;
    const auto named =
        std::ranges::find_if(disk_.names_, [&](const auto& entry) { return entry.second == inode_; });
    if (named != disk_.names_.end()) path_ = named->first;
    const int error = disk_.error_of(step, path_);
    inode_->failed |= error != 0;
    return error;
  }

  FakeDisk& disk_;
  std::string path_;
  std::shared_ptr<Inode> inode_;
};

std::vector<std::size_t> FakeDisk::survivors(Cut cut, std::size_t count) {
  std::vector<std::size_t> order(cut == Cut::loses_all ? 0 : count);
  std::iota(order.begin(), order.end(), 0);
  if (cut == Cut::loses_all || cut == Cut::keeps_all) return order;
  if (cut == Cut::keeps_some_in_any_order) std::ranges::shuffle(order, random_);
  // Often just one is missing, which is the hardest to notice.
  order.resize(count != 0 && random_() % 3 == 0 ? count - 1 : random_() % (count + 1));
  return order;
}

std::string FakeDisk::content_after(Cut cut, const Inode& inode) {
  std::string bytes = inode.synced;
  for (const std::size_t i : survivors(cut, inode.unsynced.size()))
    put(bytes, inode.unsynced[i].offset, inode.unsynced[i].bytes);
  return bytes;
}

std::optional<std::string> FakeDisk::after(Cut cut, const std::string& path) {
  std::shared_ptr<Inode> inode = synced_names_[path];
  for (const std::size_t i : survivors(cut, unsynced_names_.size())) {
    if (unsynced_names_[i].path == path) inode = unsynced_names_[i].inode;
  }
  return inode ? std::optional(content_after(cut, *inode)) : std::nullopt;
}

void FakeDisk::reset(const std::string& path, const std::string& bytes) {
  synced_names_ = names_ = {{path, std::make_shared<Inode>(Inode{bytes, bytes})}};
  unsynced_names_.clear();
}

void FakeDisk::fail_if_asked(Step step, const std::string& path) const {
  if (const int error = error_of(step, path)) throw DiskFailure("use", path, error);
}

void FakeDisk::name(const std::string& path, const std::shared_ptr<Inode>& inode) {
  unsynced_names_.push_back({path, inode});
  names_[path] = inode;
  if (!inode) names_.erase(path);
}

std::unique_ptr<broker::File> FakeDisk::create(const std::string& path) {
  fail_if_asked(Step::create, path);
  name(path, std::make_shared<Inode>());
  return std::make_unique<OpenFile>(*this, path, names_.at(path));
}

std::string FakeDisk::read(const std::string& path, std::uint64_t offset, std::uint64_t size) {
  fail_if_asked(Step::read, path);
  const std::string& bytes = names_.at(path)->cached;
  return bytes.substr(std::min(offset, bytes.size()), size);
}

void FakeDisk::rename(const std::string& from, const std::string& to) {
  fail_if_asked(Step::rename, from);
  name(to, names_.at(from));
  name(from, nullptr);
}

void FakeDisk::remove(const std::string& path) {
  fail_if_asked(Step::remove, path);
  name(path, nullptr);
}

void FakeDisk::sync_directory_of(const std::string& path) {
  fail_if_asked(Step::sync_directory, path);
  synced_names_ = names_;
  unsynced_names_.clear();
}

}  // namespace tabq::test
