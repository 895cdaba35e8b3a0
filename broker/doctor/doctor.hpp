/// `tabqd --check` and `--salvage`, which `tabq doctor` runs. Neither needs a broker, or starts one.
#pragma once

#include <string>

namespace tabq::broker {

/// A line of JSON: {"version": V, "findings": [{"level", "subject", "tab", "text", "fix"}…]}.
/// docs/cli.md gives the meanings.
struct Diagnosis {
  std::string json;
  bool damaged = false;
};

/// Without `salvage` it makes and changes no file.
Diagnosis diagnose(const std::string& state_dir, bool salvage);

}  // namespace tabq::broker
