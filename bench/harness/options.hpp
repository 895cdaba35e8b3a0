/// The harness's own flags. Google Benchmark takes those that begin with --benchmark_.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace bench {

struct Options {
  double seconds = 0.5;           ///< How long a latency or a throughput is measured.
  std::size_t bytes = 256;        ///< The size of one message.
  std::size_t bound = 4096;       ///< The limit on messages in flight in a stream.
  std::size_t kills = 50;         ///< How many lock holders to kill.
  std::size_t items = 1'000'000;  ///< How many items the recovered tab has.
  std::string tag;                ///< The prefix of every file made, so that bench/run can delete them.
};

const Options& options();

/// Makes messages this size from now on, and keeps those in flight within 64 MiB.
void use_message_bytes(std::size_t bytes);

/// Measures for this many times as long from now on.
void lengthen_measurement(int factor);

/// Throws on an unknown flag or a value out of range.
void parse_options(std::span<char*> arguments);

void print_options_help();

/// A file name that begins with the tag, and that no other process or call gets.
std::string unique_name();

}  // namespace bench
