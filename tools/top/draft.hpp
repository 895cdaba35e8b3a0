/// Text on its way into a tab: a new item, or a change to one. The tab holds as `editing` while it lives.
#pragma once

#include <optional>
#include <string>

#include "editor.hpp"
#include "tabq/tabq.hpp"

namespace tabq::cli::top {

class Draft {
 public:
  /// For a new item. The tab is made if need be.
  explicit Draft(const std::string& tab);
  Draft(const std::string& tab, Id id);

  Editor editor;

  [[nodiscard]] Tab& tab() { return tab_; }
  /// The item that it changes, or 0.
  [[nodiscard]] Id id() const { return original_ ? original_->id : 0; }
  /// Puts the text in the tab, not yet synced, and returns its item. If that fails, the text stays, and
  /// the Failure says what a second try will do.
  Id save();
  /// For when the view is ended from outside: keeps text that was not saved as a parked item.
  void rescue();

  /// For a cancel: keeps text that was not saved as a removed item, which undo brings back parked. Returns
  /// whether there was any, and room for it.
  bool discard();

 private:
  [[nodiscard]] std::optional<std::string> unsaved() const;
  Id add(const std::string& prompt, const PushOptions& options);

  Tab tab_;
  std::optional<Item> original_;
};

}  // namespace tabq::cli::top
