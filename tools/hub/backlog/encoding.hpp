/// The bytes of a change and of a checkpoint, which are JSON Lines. Decoding throws a std::exception for
/// bytes that are neither.
#pragma once

#include "backlog.hpp"

namespace tabq::hub {

std::string encode_change(const Change& change);
Change decode_change(std::string_view bytes);

/// A checkpoint is the backlog as it was after the message `position`. The records after that are made of
/// the messages from `needs` on.
struct CheckpointPlace {
  Sequence position = 0;
  Sequence needs = 0;
};

std::string encode_checkpoint(const Backlog& backlog, const CheckpointPlace& place);
/// Returns nothing if the record is no checkpoint. Does not throw.
std::optional<CheckpointPlace> checkpoint_place(std::string_view bytes);
Backlog decode_checkpoint(std::string_view bytes);

/// Equal for two reports that say the same.
std::string encode_host(const Host& host);

}  // namespace tabq::hub
