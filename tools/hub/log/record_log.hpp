/// Records of any size, in one stream of a hub. Every reader gets the same records in the same order.
///
/// A record is one or more messages. Each starts with the line `tabq VERSION ID PART PARTS`, and the record
/// takes its place in the order when its last missing part is stored.
#pragma once

#include <map>

#include "connection.hpp"

namespace tabq::hub {

/// Of all that tabq stores on a hub. Raise it for any change that this release would misread.
inline constexpr int format_version = 1;

struct Record {
  std::string id;
  Sequence sequence = 0;  ///< These two are those of the message that completed it.
  Time at;
  std::string bytes;
};

/// Sixteen random hexadecimal digits.
std::string random_id();

class RecordLog {
 public:
  RecordLog(Connection& connection, std::string stream);

  /// Returns the sequence of the last part. `id` is a random_id().
  Sequence append(const std::string& id, std::string_view bytes);

  /// Visits the records that are new since the last call. Returns false if the stream no longer has the last
  /// message that was read. The next call then starts again from its oldest message.
  bool read(const std::function<void(Record)>& visit);
  /// Where this reader began, and the last message that it has read.
  [[nodiscard]] Sequence start() const { return start_; }
  [[nodiscard]] Sequence position() const { return last_.sequence; }
  /// The first message of those that a later record may be made of.
  [[nodiscard]] Sequence first_needed() const;

  [[nodiscard]] const std::string& stream() const { return stream_; }

 private:
  struct Partial {
    Sequence first = 0;
    Time began;
    std::map<std::size_t, std::string> parts;
  };

  void add(Message message, const std::function<void(Record)>& visit);
  bool start_again();

  Connection& connection_;
  const std::string stream_;
  Sequence start_ = 0;
  Message last_;
  std::string version_;  ///< Of the extent that was last read to its end.
  std::map<std::string, Partial> partial_;
};

}  // namespace tabq::hub
