#include "man.hpp"

#include <fmt/format.h>

#include "tabq/settings.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/help.hpp"

namespace tabq::cli::shell {
namespace {

constexpr std::string_view opening = R"(.TH TABQ 1 "" "tabq )" TABQ_VERSION R"(" "User Commands"
.nh
.ad l
.SH NAME
tabq \- a prompt backlog that runs itself
.SH SYNOPSIS
\fBtabq\fR \fIVERB\fR [\fB\-t\fR \fITAB\fR] [\fIOPTIONS\fR] ...
.br
\fBtabq\fR \fIVERB\fR \fB\-\-help\fR
.br
\fBtabq \-\-version\fR
.SH DESCRIPTION
Run your agent with \fBtabq run\fR, in your terminal as usual, and queue prompts for it with \fBtabq add\fR
from anywhere else. Each finished turn takes one prompt, in order. Nothing is typed into a draft, a picker or
a dialog. When nothing is sent, \fBtabq why\fR gives the hold, its age and the way out.
.PP
A \fItab\fR is one queue of \fIitems\fR with at most one agent. Without \fB\-t\fR or \fBTABQ_TAB\fR, the tab
is the one of this git checkout, or else of this directory. Durations look like 250ms, 12s or 2h.
)";

constexpr std::string_view closing = R"(.SH ENVIRONMENT
.TP
.B TABQ_TAB
The default tab. \fBtabq run\fR sets it for its agent.
.TP
.B TABQ_STATE_DIR
Names the instance, and holds the journals. The default is $XDG_STATE_HOME/tabq.
.TP
.B TABQ_RUNTIME_DIR
Where the broker keeps the shared memory. The default is a private folder in /dev/shm.
.TP
.B TABQ_CONFIG
The settings file. The default is $XDG_CONFIG_HOME/tabq/config.toml.
.TP
.B EDITOR
Opens a prompt for \fBadd\fR and \fBedit\fR when no text is given.
.TP
.B NO_COLOR
Turns colour off.
.SH EXIT STATUS
0 done; 1 failed; 2 bad usage or input; 3 empty or timed out; 4 conflict.
)";

/// Text that roff prints as it is, so that a command can be copied from the page.
std::string escaped(std::string_view text) {
  std::string safe;
  for (const char byte : text) {
    if (byte == '.' && (safe.empty() || safe.back() == '\n')) safe += "\\&";
    const auto special = std::string_view("\\-'`\"^~").find(byte);
    constexpr std::string_view names[]{"\\e", "\\-", "\\(aq", "\\(ga", "\\(dq", "\\(ha", "\\(ti"};
    safe += special != std::string_view::npos ? names[special] : std::string_view(&byte, 1);
  }
  return safe;
}

std::string describe(const Command& command) {
  std::string text =
      fmt::format(".TP 4\n\\fB{}\\fR\n{}.\n.RS\n", escaped(usage(command)), escaped(command.summary));
  if (!command.details.empty()) text += fmt::format(".PP\n{}\n", escaped(command.details));
  for (const auto& option : command.options) {
    const auto letter = option.letter != 0 ? fmt::format("\\fB\\-{}\\fR, ", option.letter) : "";
    const auto value = option.value.empty() ? "" : fmt::format(" \\fI{}\\fR", escaped(option.value));
    text += fmt::format(".TP 4\n{}\\fB\\-\\-{}\\fR{}\n{}\n", letter, escaped(option.name), value,
                        escaped(option.help));
  }
  text += ".PP\n.EX\n";
  for (const auto example : command.examples) text += "$ " + escaped(example) + '\n';
  return text + ".EE\n.RE\n";
}

}  // namespace

std::string man_page() {
  std::string page(opening);
  page += ".SH VERBS\n";
  for (const auto& group : groups()) {
    page += ".SS " + escaped(group.title) + '\n';
    for (const auto& command : group.commands) page += describe(command);
  }
  page += ".SH SETTINGS\nEach tab has these. See \\fBtabq set\\fR.\n";
  for (const auto& setting : known_settings()) {
    if (setting.help.empty()) continue;
    const auto value = setting.value.empty() ? "" : " (" + escaped(setting.value) + ')';
    page += fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", escaped(setting.name), value, escaped(setting.help));
  }
  return page.append(closing);
}

}  // namespace tabq::cli::shell
