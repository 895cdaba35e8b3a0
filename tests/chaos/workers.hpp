/// The clients of a chaos round. Each does one step at a time, and throws when a promise is broken.
#pragma once

#include <random>

#include "ledger.hpp"

namespace tabq::chaos {

struct Worker {
  Tab tab;
  Ledger& ledger;
  std::uint32_t index;  ///< In `worker_steps`. The producers come first.
  std::mt19937_64 random;

  std::uint64_t below(std::uint64_t bound) { return random() % bound; }
};

void produce(Worker& self);
void pop(Worker& self);
void claim(Worker& self);
void edit(Worker& self);
void read(Worker& self);

/// There is one editor, so that no merge comes between its reading of an item and its removal.
inline constexpr std::array worker_steps{produce, produce, produce, pop, pop, claim, claim, edit, read};
static_assert(worker_steps.size() <= most_workers);

}  // namespace tabq::chaos
