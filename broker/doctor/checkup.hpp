/// The doctor's checks of directories, journals and rings. They mend nothing.
#pragma once

#include <vector>

#include "shm/ring/state_dir.hpp"

namespace tabq::broker {

enum class Level : std::uint8_t { ok, mended, warning, damaged };

struct Finding {
  Level level;
  std::string subject;
  std::string text;
  std::string fix;
  std::string tab;
  int owner_pid = 0;  ///< For a ring: the runner that owns the tab, if one does.
};

/// Its owner, its permissions and its free space. `variable` is the one that chooses it.
/// Returns false if there is no directory to look into.
bool check_directory(const std::string& subject, const std::string& path, std::string_view variable,
                     std::vector<Finding>& findings);

/// A finding for the journal, and one for the ring.
std::vector<Finding> check_tab(const StateDir& state, const std::string& stem);

struct JournalFacts {
  std::size_t items = 0;
  std::size_t turns = 0;
  bool torn = false;
  std::uint32_t version = 0;
};

/// Throws what a rebuild from this journal would. A broker may be writing it.
JournalFacts read_journal(const std::string& path);

}  // namespace tabq::broker
