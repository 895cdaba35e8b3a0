/// Which changes of a tab a person should hear of, each once. There is no I/O and no clock here.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tabq/types.hpp"

namespace tabq::runner {

struct Alert {
  std::string_view event;  ///< docs/night.md lists them.
  std::string message;     ///< Safe to print, as is `fix`.
  std::string fix;
  Id item = 0;
};

class Alerts {
 public:
  /// What is already so when the runner starts is no news.
  explicit Alerts(const Status& found);

  /// The item is about to be typed.
  void sending(const Item& item);
  /// `old` is the setting notify_after.
  std::vector<Alert> update(const Status& status, std::optional<Millis> old);
  /// How soon the hold will have grown old, if that is still to be told.
  [[nodiscard]] std::optional<Millis> due_in(const Status& status, std::optional<Millis> old) const;

  static Alert hopeless(const Dependent& item, std::string_view tab);

 private:
  bool worked_ = false;  ///< Since the queue was last empty.
  bool dialog_ = false;
  Id stopped_ = 0;
  std::optional<Hold> hold_;
  std::string notice_;
  std::pair<std::optional<Hold>, Time> told_old_;
};

}  // namespace tabq::runner
