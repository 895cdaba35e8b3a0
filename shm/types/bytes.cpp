#include "bytes.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tabq {

u64 hash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace tabq
