#include "harness/options.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <iostream>
#include <stdexcept>
#include <string_view>

namespace bench {
namespace {

Options& current() {
  static Options values{.tag = "tabq-bench"};
  return values;
}

template <class T>
void parse_number(std::string_view argument, T& into, double least, double most) {
  const std::string_view text = argument.substr(argument.find('=') + 1);
  const auto [end, error] = std::from_chars(text.begin(), text.end(), into);
  const bool in_range = static_cast<double>(into) >= least && static_cast<double>(into) <= most;
  if (error != std::errc{} || end != text.end() || !in_range) {
    throw std::invalid_argument("bad value in " + std::string(argument) + "; see --help");
  }
}

}  // namespace

const Options& options() { return current(); }

void use_message_bytes(std::size_t bytes) {
  current().bytes = bytes;
  current().bound = std::min(current().bound, (std::size_t{64} << 20) / bytes);
}

void lengthen_measurement(int factor) { current().seconds *= factor; }

void parse_options(std::span<char*> arguments) {
  Options& into = current();
  for (const std::string_view argument : arguments) {
    if (argument.starts_with("--seconds=")) {
      parse_number(argument, into.seconds, 0.01, 600);
    } else if (argument.starts_with("--bytes=")) {
      parse_number(argument, into.bytes, 32, 16384);
    } else if (argument.starts_with("--bound=")) {
      parse_number(argument, into.bound, 2048, 1'000'000);
    } else if (argument.starts_with("--kills=")) {
      parse_number(argument, into.kills, 1, 1000);
    } else if (argument.starts_with("--items=")) {
      parse_number(argument, into.items, 1, 1'000'000);
    } else if (argument.starts_with("--tag=")) {
      into.tag = argument.substr(argument.find('=') + 1);
    } else {
      throw std::invalid_argument("unknown flag " + std::string(argument) + "; see --help");
    }
  }
}

void print_options_help() {
  const Options defaults;
  std::cout << "tabq-bench [--benchmark_filter=REGEX] [--benchmark_list_tests] [FLAG...]\n"
            << "  --seconds=" << defaults.seconds << "\tof each latency or throughput, 0.01 to 600\n"
            << "  --bytes=" << defaults.bytes << "\tin a message, 32 to 16384\n"
            << "  --bound=" << defaults.bound << "\tmessages in flight in a stream, 2048 to 1000000\n"
            << "  --kills=" << defaults.kills << "\tof a lock holder, 1 to 1000\n"
            << "  --items=" << defaults.items << "\tin the tab that is recovered, 1 to 1000000\n"
            << "  --tag=NAME\tbegins the name of every file made\n"
            << "Google Benchmark's other flags apply too.\n";
}

std::string unique_name() {
  static int count = 0;
  return options().tag + "-" + std::to_string(getpid()) + "-" + std::to_string(++count);
}

}  // namespace bench
