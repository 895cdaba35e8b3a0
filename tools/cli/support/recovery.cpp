#include "recovery.hpp"

#include "base/text/fail.hpp"
#include "tabq/work.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/runner/recovery/recovery.hpp"

namespace tabq::cli {

bool recover_if_set_aside(Tab& tab, Id id) {
  // The status notices a worker that has died, so its item is set aside by the time that it is read.
  if (tab.status().value().set_aside == 0) return false;
  if (const auto item = tab.item(id); !item.ok() || !is_set_aside(item.value())) return false;
  for (const auto& problem : runner::recover(tab)) note(problem);
  if (const auto item = tab.item(id); !item.ok() && item.error().code == Code::not_found)
    fail(Code::conflict, "item {} had landed before its worker ended, and is now logged as ok", id);
  return true;
}

}  // namespace tabq::cli
