#include "record_log.hpp"

#include <random>
#include <sstream>

#include "base/text/fail.hpp"

namespace tabq::hub {
namespace {

/// Small enough to be sent within `patience` on a slow link.
constexpr std::size_t part_bytes = 64 << 10;
constexpr std::size_t header_bytes = 64;
/// A record that is not complete this long after its first part, by the hub's clock, never will be.
constexpr std::chrono::minutes partial_lifetime{30};

}  // namespace

std::string random_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

RecordLog::RecordLog(Connection& connection, std::string stream)
    : connection_(connection), stream_(std::move(stream)) {}

Sequence RecordLog::append(const std::string& id, std::string_view bytes) {
  const std::size_t size =
      std::clamp(connection_.message_bytes(), 2 * header_bytes, part_bytes) - header_bytes;
  const std::size_t parts = bytes.size() / size + 1;
  Sequence sequence = 0;
  for (std::size_t part = 0; part < parts; ++part) {
    sequence = connection_.append(stream_, fmt::format("tabq {} {} {} {}\n{}", format_version, id, part + 1,
                                                       parts, bytes.substr(part * size, size)));
  }
  connection_.announce(stream_);
  return sequence;
}

bool RecordLog::read(const std::function<void(Record)>& visit) {
  const auto extent = connection_.extent(stream_);
  if (!extent && position() != 0)
    fail(Code::not_found, "the hub no longer has the stream TABQ_{}, with the tab that it had", stream_);
  if (!extent || extent->version == version_) return true;
  if (extent->last < position()) return start_again();

  // The last message is read again: a hub that has lost its newest messages gives their numbers to others.
  const Sequence known = position();
  if (known == 0) start_ = std::max<Sequence>(extent->first, 1);
  bool continues = true;
  const bool complete = connection_.read(stream_, *extent, known != 0 ? known : start_, [&](Message next) {
    if (next.sequence == known) {
      continues = next.bytes == last_.bytes;
    } else if (continues) {
      add(std::move(next), visit);
    }
  });
  if (!complete || !continues) return start_again();
  version_ = extent->version;
  return true;
}

bool RecordLog::start_again() {
  start_ = 0;
  last_ = {};
  version_.clear();
  partial_.clear();
  return false;
}

void RecordLog::add(Message message, const std::function<void(Record)>& visit) {
  const std::size_t line_end = message.bytes.find('\n');
  std::istringstream header(message.bytes.substr(0, std::min(line_end, header_bytes)));
  std::string program;
  int version = 0;
  header >> program >> version;
  if (program == "tabq" && version > format_version) {
    fail(Code::refused, "the hub's stream {} has format {}, and this tabq reads up to {}; upgrade tabq here",
         stream_, version, format_version);
  }
  last_ = std::move(message);
  std::erase_if(partial_, [&](const auto& each) { return each.second.began + partial_lifetime < last_.at; });

  std::string id;
  std::size_t part = 0;
  std::size_t parts = 0;
  // Every reader passes over a message that is not tabq's.
  if (program != "tabq" || !(header >> id >> part >> parts) || part == 0 || part > parts) return;
  Partial& partial = partial_.try_emplace(id, Partial{last_.sequence, last_.at}).first->second;
  partial.parts[part] = last_.bytes.substr(line_end + 1);
  if (partial.parts.size() < parts) return;

  Record record{id, last_.sequence, last_.at};
  for (const auto& [number, bytes] : partial.parts) record.bytes += bytes;
  partial_.erase(id);
  visit(std::move(record));
}

Sequence RecordLog::first_needed() const {
  Sequence first = position();
  for (const auto& [id, partial] : partial_) first = std::min(first, partial.first);
  return first;
}

}  // namespace tabq::hub
