/// Checking and mending a whole instance, as `tabq doctor` does.
#pragma once

#include "tabq/tabq.hpp"

namespace tabq {

/// Every field but `tab` is safe to print.
struct Finding {
  std::string level;    ///< "ok", "mended", "warning" or "damaged".
  std::string subject;  ///< Such as "state directory", "broker", "journal" or "ring".
  std::string tab;      ///< Empty if it is about the whole instance.
  std::string text;
  std::string fix;  ///< Empty when there is nothing to do.
};

struct Diagnosis {
  std::string broker_version;  ///< Of the tabqd that did the checks.
  std::vector<Finding> findings;
  [[nodiscard]] bool damaged() const;
};

/// Runs tabqd to check the directories, the broker and every tab. It leaves no broker behind, and changes
/// no file unless it may `salvage` the damaged tabs.
Result<Diagnosis> diagnose(bool salvage, const Instance& instance = {});

}  // namespace tabq
