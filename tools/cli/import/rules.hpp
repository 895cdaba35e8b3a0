/// Files with lines of `---`, which part prompts in some files and only decorate others.
#pragma once

#include <cstdint>

#include "plan.hpp"
#include "structure.hpp"

namespace tabq::cli {

enum class Rules : std::uint8_t {
  none,       ///< It has none, or they only stand between lists or above a footer.
  cut_items,  ///< Each part between them is a prompt.
  ambiguous,
};

Rules role_of_rules(const Document& document);

/// What is between the rules, less a title and a footer.
Plan read_between_rules(const Reading& reading, const Document& document);

}  // namespace tabq::cli
