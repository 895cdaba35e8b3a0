/// Checks and repairs an instance (a state directory, with its broker and tabs), as `tabq doctor` does.
#pragma once

#include "tabq/tabq.hpp"

namespace tabq {

/// Every field but `tab` is safe to print.
struct Finding {
  std::string level;    ///< "ok", "mended", "warning" or "damaged".
  std::string subject;  ///< Such as "state directory", "broker", "journal" or "ring".
  std::string tab;      ///< Empty if the finding is about no one tab.
  std::string text;
  std::string fix;  ///< Empty when there is nothing to do.
};

struct Diagnosis {
  std::string broker_version;  ///< Of the tabqd that did the checks.
  std::vector<Finding> findings;
  [[nodiscard]] bool damaged() const;
};

/// Runs tabqd to check the directories, the broker and every tab. Starts no broker. With `salvage` it repairs
/// damaged tabs, and otherwise it changes no file.
Result<Diagnosis> diagnose(bool salvage, const Instance& instance = {});

}  // namespace tabq
