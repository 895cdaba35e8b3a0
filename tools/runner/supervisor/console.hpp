/// Prints lines for `tabq work`, above a block of live lines if standard output is a terminal.
///
/// Nothing here throws, or waits before flush(): a reader that has gone or stalled must not stop the work.
#pragma once

#include <string>
#include <vector>

#include "base/os/poller.hpp"
#include "tools/cli_common/table.hpp"

namespace tabq::runner {

class Console {
 public:
  /// A quiet console prints only notes.
  explicit Console(bool quiet) : open_(!quiet) {}

  /// Whether live lines show: on a terminal that can move its cursor, and of which this is the foreground
  /// job.
  [[nodiscard]] bool is_live() const;

  /// Prints cells, two spaces apart, as a line that stays.
  void print(const cli::Row& row);
  /// Prints a line on standard error, as cli::note() does.
  void note(std::string_view message);
  /// Raises a notification through the terminal, if there is one.
  void notify(std::string_view notice);
  /// Replaces the live lines, and cuts them to the terminal's size. The last is kept before any other.
  void show(const std::vector<cli::Row>& rows);

  /// Adds standard output to `poller` if some text waits for it.
  void watch(Poller& poller) const;
  /// Erases the live lines, and waits until all is written.
  void flush();

 private:
  void erase_live();
  void write_some();

  bool open_;
  std::string unwritten_;
  std::string live_;  ///< What draws the live lines that are now on the screen.
};

}  // namespace tabq::runner
