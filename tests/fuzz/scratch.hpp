/// A folder in memory that goes when the fuzzer ends.
#pragma once

#include <filesystem>
#include <string>

#include "property.hpp"

namespace tabq::fuzz {

struct Scratch {
  Scratch() { require(mkdtemp(path.data()) != nullptr, "/dev/shm takes a folder"); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(path); }

  std::string path = "/dev/shm/tabq-fuzz-XXXXXX";
};

}  // namespace tabq::fuzz
