/// The harness's own flags. Google Benchmark takes those that begin with --benchmark_.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace bench {

struct Options {
  double seconds = 0.5;           ///< How long a latency or a throughput is measured.
  std::size_t bytes = 256;        ///< Of one message.
  std::size_t bound = 4096;       ///< Messages in flight in a stream.
  std::size_t kills = 50;         ///< Of a lock holder.
  std::size_t items = 1'000'000;  ///< In the tab that is recovered.
  std::string tag;                ///< Begins the name of every file made, so that bench/run can sweep up.
};

const Options& options();

/// Makes messages this size from now on, and keeps those in flight within 64 MiB.
void use_message_bytes(std::size_t bytes);

/// Throws on an unknown flag or a value out of range.
void parse_options(std::span<char*> arguments);

void print_options_help();

/// A file name that begins with the tag, and that no other process or call gets.
std::string unique_name();

}  // namespace bench
