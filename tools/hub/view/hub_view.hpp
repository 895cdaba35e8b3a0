/// The tabs of a hub that one command uses, each mirrored in a scratch instance. Every function may throw a
/// Failure.
#pragma once

#include "mirror.hpp"
#include "scratch_instance.hpp"
#include "tools/hub/backlog/shared_tab.hpp"

namespace tabq::hub {

class HubView {
 public:
  struct ViewedTab {
    std::string name;
    SharedTab shared;
    std::optional<Mirror> mirror;  ///< Empty until the tab exists, on the hub or by mirror_of().
  };

  /// Reads a tab that has not been read yet, and those whose items it waits for.
  ViewedTab& load(const TabLabel& label);
  /// Makes the ring of a tab that the hub does not have yet.
  Mirror& mirror_of(ViewedTab& tab);
  /// Copies what the tab has read into its ring.
  void show(ViewedTab& tab);
  /// Throws the ring away, with whatever was done to it. The next load() makes it again.
  void discard(ViewedTab& tab);
  /// Catches up with every loaded tab.
  void refresh();

  explicit HubView(std::unique_ptr<Connection> connection) : connection_(std::move(connection)) {}
  [[nodiscard]] Connection& connection() const { return *connection_; }
  [[nodiscard]] const Instance& instance() const { return scratch_.instance(); }
  [[nodiscard]] std::map<std::string, ViewedTab>& tabs() { return tabs_; }

  /// The host that this command is, if it is one. It never takes itself for silent.
  std::string own_host;

 private:
  void update(ViewedTab& tab);

  const std::unique_ptr<Connection> connection_;
  const ScratchInstance scratch_;
  std::map<std::string, ViewedTab> tabs_;  ///< By lower-case name.
  std::set<std::string> discarded_;
  /// When the hub was last out of reach. The hosts may have had no way to report until then.
  std::optional<Instant> failed_at_;
};

}  // namespace tabq::hub
