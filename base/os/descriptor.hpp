#pragma once

#include "base/text/fail.hpp"
#include "fd.hpp"

namespace tabq {
using Descriptor = Fd;
}  // namespace tabq
