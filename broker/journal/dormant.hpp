/// What the broker must know of a tab that has a journal but no segment, without building one.
#pragma once

#include <string>

namespace tabq::broker {

/// The tab's attributes as its journal last recorded them, encoded as in queue/tags.hpp. It reads the file in
/// pieces and checks no other record, so the answer is only a hint. Throws Code::disk.
std::string recorded_attributes(const std::string& journal);

}  // namespace tabq::broker
