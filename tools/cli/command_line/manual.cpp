// The reference manual, in roff and in Markdown.
#include <fmt/ranges.h>

#include <utility>

#include "help.hpp"
#include "tabq/settings.hpp"

namespace tabq::cli {
namespace {

constexpr std::string_view man_opening = R"(.TH TABQ 1 "" "tabq )" TABQ_VERSION R"(" "User Commands"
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
)";

constexpr std::string_view man_closing = R"(.SH ENVIRONMENT
.IP \fBTABQ_TAB\fR
The default tab. \fBtabq run\fR sets it for its agent.
.IP \fBTABQ_STATE_DIR\fR
Where tabs are saved. Each such folder is a separate instance of tabq. The default is $XDG_STATE_HOME/tabq.
.IP \fBTABQ_RUNTIME_DIR\fR
Where the broker keeps the shared memory. The default is a private folder in /dev/shm.
.IP \fBTABQ_CONFIG\fR
The settings file. The default is $XDG_CONFIG_HOME/tabq/config.toml.
.IP \fBEDITOR\fR
Opens a prompt for \fBadd\fR and \fBedit\fR when no text is given.
.IP \fBNO_COLOR\fR
Turns colour off.
.SH EXIT STATUS
)";

/// Escapes text so that roff prints it unchanged, and a command can be copied from the page.
std::string roff(std::string_view text) {
  std::string safe;
  for (const char byte : text) {
    if (byte == '.' && (safe.empty() || safe.back() == '\n')) safe += "\\&";
    const auto special = std::string_view("\\-'`\"^~").find(byte);
    constexpr std::string_view names[]{"\\e", "\\-", "\\(aq", "\\(ga", "\\(dq", "\\(ha", "\\(ti"};
    safe += special != std::string_view::npos ? names[special] : std::string_view(&byte, 1);
  }
  return safe;
}

std::string man_section(const VerbSpec& verb) {
  std::string text = fmt::format(".TP 4\n\\fB{}\\fR\n{}.\n.RS\n", roff(usage(verb)), roff(verb.summary));
  if (!verb.details.empty()) text += fmt::format(".PP\n{}\n", roff(verb.details));
  for (const auto& option : verb.options) {
    const auto letter = option.letter != 0 ? fmt::format("\\fB\\-{}\\fR, ", option.letter) : "";
    const auto value = option.value.empty() ? "" : fmt::format(" \\fI{}\\fR", roff(option.value));
    text +=
        fmt::format(".TP 4\n{}\\fB\\-\\-{}\\fR{}\n{}\n", letter, roff(option.name), value, roff(option.help));
  }
  text += ".PP\n.EX\n";
  for (const auto example : verb.examples) text += "$ " + roff(example) + '\n';
  return text + ".EE\n.RE\n";
}

/// Escapes what Markdown would misread in help text. Backticks stay, as the help uses them for code too.
std::string markdown(std::string_view text) {
  std::string safe;
  for (const char byte : text)
    safe += std::string_view("\\|*<$").find(byte) != text.npos ? std::string{'\\', byte} : std::string{byte};
  return safe;
}

std::string markdown_section(const VerbSpec& verb) {
  auto text = fmt::format("\n## {}\n\n{}.\n\n    {}\n", verb.name, markdown(verb.summary), usage(verb));
  if (!verb.details.empty()) text += fmt::format("\n{}\n", markdown(verb.details));
  if (!verb.options.empty()) text += "\n| Option | Meaning |\n|---|---|\n";
  for (const auto& option : verb.options) {
    const auto letter = option.letter != 0 ? fmt::format("`-{}`, ", option.letter) : "";
    text += fmt::format("| {}`{}` | {} |\n", letter, markdown(usage(option)), markdown(option.help));
  }
  return fmt::format("{}\n```sh\n{}\n```\n", text, fmt::join(verb.examples, "\n"));
}

}  // namespace

std::string man_page() {
  auto page = fmt::format("{}{}.PP\n{}.SH VERBS\n", man_opening, roff(introduction), roff(conventions));
  std::optional<Group> group;
  for (const auto& verb : verbs()) {
    if (std::exchange(group, verb.place.first) != verb.place.first)
      page += ".SS " + roff(title(*group)) + '\n';
    page += man_section(verb);
  }
  page += ".SH SETTINGS\nEach tab has these. See \\fBtabq set\\fR.\n";
  for (const auto& setting : known_settings()) {
    if (setting.help.empty()) continue;
    const auto value = setting.value.empty() ? "" : " (" + roff(setting.value) + ')';
    page += fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", roff(setting.name), value, roff(setting.help));
  }
  return page.append(man_closing).append(exit_statuses);
}

std::string verbs_markdown() {
  std::string index;
  std::string sections;
  std::optional<Group> group;
  for (const auto& verb : verbs()) {
    const bool first = std::exchange(group, verb.place.first) != verb.place.first;
    index += fmt::format("{0}[{1}](#{1})", first ? fmt::format("\n- {}: ", title(*group)) : ", ", verb.name);
    sections += markdown_section(verb);
  }
  return fmt::format("{}\nExit status: {}{}\n{}", conventions, exit_statuses, index, sections);
}

std::string settings_markdown() {
  std::string table = "| Setting | Default | Meaning |\n|---|---|---|\n";
  for (const auto& setting : known_settings()) {
    if (setting.help.empty()) continue;
    const auto value = setting.value.empty() ? "none" : '`' + setting.value + '`';
    table += fmt::format("| `{}` | {} | {} |\n", setting.name, value, markdown(setting.help));
  }
  return table;
}

}  // namespace tabq::cli
