/// From a selection of blocks to a plan: the items' texts, the opening prose, and what is passed over.
#pragma once

#include "plan.hpp"
#include "selection.hpp"

namespace tabq::cli {

Plan collect(const Reading& reading, const Document& document, const Selection& selection);

/// The percentage of the file's open text that would be in no item, if that is most of it. Headings, finished
/// work, a short opening and a stray line of prose are not open text.
std::optional<std::size_t> share_passed_over(const Reading& reading, const Document& document,
                                             const Selection& selection);

}  // namespace tabq::cli
