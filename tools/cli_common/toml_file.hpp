/// Parses a TOML file of the user's.
#pragma once

#include <toml++/toml.h>

#include "tabq/printable.hpp"
#include "text_file.hpp"

namespace tabq::cli {

/// Throws for a bad file, naming the line.
inline toml::table parse_toml(const TextFile& source) {
  try {
    return toml::parse(source.text());
  } catch (const toml::parse_error& error) {
    source.fail(error.source().begin.line, printable(error.description()));
  }
}

}  // namespace tabq::cli
