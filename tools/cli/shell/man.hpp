#pragma once

#include <string>

namespace tabq::cli::shell {

/// tabq(1) in roff, made from the table of verbs.
std::string man_page();

}  // namespace tabq::cli::shell
