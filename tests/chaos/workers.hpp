/// The clients of a chaos round. Each does one step at a time, and throws when a promise is broken.
#pragma once

#include <random>

#include "ledger.hpp"

namespace tabq::chaos {

inline constexpr Millis poll_timeout{1};

struct Worker {
  Tab tab;
  Ledger& ledger;
  std::uint32_t index;  ///< In the round's Steps. The producers come first.
  std::mt19937_64 random;

  std::uint64_t below(std::uint64_t bound) { return random() % bound; }
};

/// Whether a call on an item succeeded. It may fail only because another client got there first.
template <class T>
bool succeeded(const Result<T>& result) {
  if (result.ok() || result.error().code == Code::conflict || result.error().code == Code::not_found)
    return result.ok();
  throw Failure(result.error());
}

/// Waits for the result of the part's item, and checks whatever comes of that against the ledger.
void check_result(Tab& tab, Ledger& ledger, Part part, Millis timeout);
/// Checks that an item that is set aside was cancelled, or has failed max_attempts times.
void check_set_aside(Ledger& ledger, const Item& item);

void produce(Worker& self);
void pop(Worker& self);
void claim(Worker& self);
void edit(Worker& self);
void read(Worker& self);
void cancel(Worker& self);
void await_result(Worker& self);

using Steps = std::array<void (*)(Worker&), 11>;
static_assert(std::tuple_size_v<Steps> <= most_workers);

/// There is one editor, so that no merge comes between its reading of an item and its removal.
inline constexpr Steps mixed_steps{produce, produce, produce, pop,    pop,         claim,
                                   claim,   edit,    read,    cancel, await_result};
// Null stands for no worker.
inline constexpr Steps popping_steps{produce, produce, produce, pop, pop};
inline constexpr Steps claiming_steps{produce, produce, produce, claim, claim};

}  // namespace tabq::chaos
