#include "recorder.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"
#include "tools/agents/terminal/screen_rules/asciicast.hpp"

namespace tabq::agents {
namespace {

constexpr std::size_t max_events = 2048;

}  // namespace

Fd Recorder::open_file(const std::string& path) {
  Fd file = Fd::try_open(path, O_WRONLY | O_CREAT);
  if (!file) fail_errno("record to", path, Code::invalid);
  return file;
}

Recorder::Recorder(Fd file, term::Size size) : file_(std::move(file)) {
  // An old recording is kept until the agent has started. This fails harmlessly on a pipe.
  [[maybe_unused]] const int emptied = ftruncate(file_.get(), 0);
  write(fmt::format("{{\"version\": 2, \"width\": {}, \"height\": {}, \"timestamp\": {}}}\n", size.columns,
                    size.rows, time(nullptr)));
  thread_ = std::jthread([this](const std::stop_token& stop) { write_events(stop); });
}

void Recorder::output(std::string_view bytes, Instant now) {
  // A JSON string cannot contain half of a character.
  auto data = std::exchange(partial_, {}).append(bytes);
  partial_ = data.substr(complete_utf8_size(data));
  data.resize(data.size() - partial_.size());
  if (!data.empty()) add({'o', now, std::move(data)});
}

void Recorder::resize(term::Size size, Instant now) {
  add({'r', now, fmt::format("{}x{}", size.columns, size.rows)});
}

void Recorder::add(Event event) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return events_.size() < max_events; });
  events_.push_back(std::move(event));
  changed_.notify_all();
}

void Recorder::write(std::string_view text) {
  if (error_ == 0 && !write_all(file_.get(), text)) error_ = errno;
}

void Recorder::write_events(const std::stop_token& stop) {
  for (std::unique_lock lock(mutex_); changed_.wait(lock, stop, [&] { return !events_.empty(); });
       lock.lock()) {
    const auto events = std::exchange(events_, {});
    changed_.notify_all();
    lock.unlock();
    for (const auto& [code, time, data] : events) {
      const std::chrono::duration<double> since = time - start_;
      write(asciicast_event(since.count(), code, data));
    }
  }
}

std::string Recorder::finish() {
  thread_ = {};
  return error_ != 0 ? errno_text(error_) : "";
}

}  // namespace tabq::agents
