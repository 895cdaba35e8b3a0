#include "input.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "base/os/environment.hpp"
#include "base/os/fd.hpp"
#include "base/os/process.hpp"
#include "base/text/fail.hpp"
#include "tools/cli_common/output.hpp"

namespace tabq::cli {
namespace {

/// The most input that is read: enough for a prompt at its size limit that is all CRLF line ends.
constexpr std::size_t input_bytes = 2 * limits::prompt_bytes + 4;

/// Returns what a read of `source` gave, or throws if the read failed or reached the limit.
std::string checked_input(std::optional<std::string> bytes, const std::string& source) {
  if (!bytes) fail_errno("read", source, Code::invalid);
  if (bytes->size() == input_bytes) {
    refuse(source + " is over the prompt limit of " + std::to_string(limits::prompt_bytes >> 20) + " MiB (" +
           std::to_string(limits::prompt_bytes) + " bytes); put the text in a file and name it in a prompt");
  }
  return std::move(*bytes);
}

std::string read_input(const std::string& path) {
  return checked_input(read_file(path, input_bytes), in_quotes(path));
}

std::string prompt_from_file(const std::string& path) {
  auto prompt = clean_prompt(read_input(path));
  if (!prompt.ok()) refuse(printable(path) + ": " + prompt.error().message);
  return std::move(prompt).value();
}

/// Writes `text` to a new file that only this user can read, and returns its path.
std::string write_temp_file(std::string_view text) {
  constexpr std::string_view suffix = ".md";
  std::string path = std::filesystem::temp_directory_path() / ("tabq-XXXXXX" + std::string(suffix));
  const Fd file(mkstemps(path.data(), suffix.size()));
  if (!file || !write_all(file.get(), text)) fail_errno("write", in_quotes(path));
  return path;
}

std::string editor_command() {
  if (auto editor = environment("EDITOR"); !editor.empty()) return editor;
  if (isatty(STDIN_FILENO) == 0)
    refuse("no text was given, and EDITOR is not set; use - to read standard input");
  return "vi";
}

void run_editor(const std::string& editor, const std::string& path) {
  // The path is an argument, so the shell never parses it. The editor's stdout is stderr, since stdout is for
  // the item's id. A piped stdin is withheld, so that it cannot reach the editor as keys.
  const pid_t child = try_spawn({.path = "/bin/sh",
                                 .argv = {"sh", "-c", editor + R"( "$1")", "sh", path},
                                 .input = isatty(STDIN_FILENO) != 0 ? STDIN_FILENO : -1,
                                 .output = STDERR_FILENO,
                                 .errors = STDERR_FILENO,
                                 .isolation = Isolation::signal_mask});
  // Ctrl+C and Ctrl+\ are meant for the editor.
  const auto on_interrupt = std::signal(SIGINT, SIG_IGN), on_quit = std::signal(SIGQUIT, SIG_IGN);
  const auto status = wait_exit(child);
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGQUIT, on_quit);
  if (status != 0) {
    throw Failure(Code::system, "the editor " + in_quotes(editor) + " failed, so nothing was changed");
  }
}

}  // namespace

std::optional<std::string> given_prompt(const Args& args, std::span<const std::string> words) {
  const auto path = args.text(file_option);
  if (path && !words.empty()) refuse("give the text or --file, not both");
  if (path == "-" || (words.size() == 1 && words[0] == "-")) {
    return clean_prompt(checked_input(read_all(STDIN_FILENO, input_bytes), "standard input")).value();
  }
  if (path) return prompt_from_file(*path);
  if (words.empty()) return {};
  std::string text = words[0];
  for (const auto& word : words.subspan(1)) text += ' ' + word;
  return clean_prompt(text).value();
}

void with_editor(std::string_view initial, const std::function<void(const std::string&)>& use) {
  const auto editor = editor_command();
  const auto path = write_temp_file(initial);
  std::error_code unreadable;
  try {
    run_editor(editor, path);
    use(clean_prompt(read_input(path)).value());
  } catch (const Failure& failure) {
    if (std::filesystem::file_size(path, unreadable) > 0 && !unreadable) {
      throw Failure(failure.code(),
                    std::string(failure.what()) + "\nYour text is kept in " + printable(path));
    }
    unlink(path.c_str());
    throw;
  }
  unlink(path.c_str());
}

}  // namespace tabq::cli
