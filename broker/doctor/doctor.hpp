/// `tabqd --check` and `--salvage`, which `tabq doctor` runs. Neither needs a broker, or starts one.
#pragma once

#include <string>

namespace tabq::broker {

/// The report is a line of JSON: {"version": V, "findings": [{"level", "subject", "tab", "text", "fix"}…]}.
struct Diagnosis {
  std::string json;
  bool damaged = false;
};

/// Runs every check. With `salvage` it also repairs damaged tabs, and otherwise it changes no file.
Diagnosis diagnose(const std::string& state_dir, bool salvage);

}  // namespace tabq::broker
