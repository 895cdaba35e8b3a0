#pragma once
#include "base/os/config_file.hpp"
namespace tabq::agents {
using tabq::config_file;
}
