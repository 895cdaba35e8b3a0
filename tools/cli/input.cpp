#include "input.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "tools/cli_common/output.hpp"

namespace tabq::cli {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Reading stops here. It leaves room for a prompt at its limit whose every line end is a CRLF.
constexpr std::size_t input_bytes = 2 * limits::prompt_bytes + 4;

std::string read_all(std::FILE* file, const std::string& source) {
  const auto buffer = std::make_unique_for_overwrite<char[]>(input_bytes);
  const auto size = std::fread(buffer.get(), 1, input_bytes, file);
  if (std::ferror(file) != 0) fail_with_errno("cannot read " + source, Code::invalid);
  if (size == input_bytes) {
    refuse(source + " is over the prompt limit of " + std::to_string(limits::prompt_bytes >> 20) + " MiB (" +
           std::to_string(limits::prompt_bytes) + " bytes); put the text in a file and name it in a prompt");
  }
  return {buffer.get(), size};
}

std::string read_file(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) fail_with_errno("cannot read " + in_quotes(path), Code::invalid);
  return read_all(file.get(), in_quotes(path));
}

std::string prompt_from_file(const std::string& path) {
  auto prompt = clean_prompt(read_file(path));
  if (!prompt.ok()) refuse(printable(path) + ": " + prompt.error().message);
  return std::move(prompt).value();
}

/// Returns the path of a new file that only this user can read.
std::string write_draft(std::string_view text) {
  constexpr std::string_view suffix = ".md";
  std::string path = std::filesystem::temp_directory_path() / ("tabq-XXXXXX" + std::string(suffix));
  const File file(fdopen(mkstemps(path.data(), suffix.size()), "w"), std::fclose);
  if (!file || std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
      std::fflush(file.get()) != 0) {
    fail_with_errno("cannot write " + in_quotes(path));
  }
  return path;
}

std::string editor_command() {
  if (auto editor = environment("EDITOR"); !editor.empty()) return editor;
  if (isatty(STDIN_FILENO) == 0)
    refuse("no text was given, and EDITOR is not set; use - to read standard input");
  return "vi";
}

void run_editor(const std::string& editor, const std::string& path) {
  // The path goes through the environment, so the shell never parses it. Standard output is kept for the
  // id, and text piped in by mistake must not reach the editor as keys.
  setenv("TABQ_DRAFT", path.c_str(), 1);
  const auto command = editor + R"( "$TABQ_DRAFT" >&2)" + (isatty(STDIN_FILENO) != 0 ? "" : " </dev/null");
  if (std::system(command.c_str()) != 0) {
    throw Failure(Code::system, "the editor " + in_quotes(editor) + " failed, so nothing was changed");
  }
}

}  // namespace

std::optional<std::string> given_prompt(const Args& args, std::span<const std::string> words) {
  const auto path = args.text(file_option);
  if (path && !words.empty()) refuse("give the text or --file, not both");
  if (path == "-" || (words.size() == 1 && words[0] == "-")) {
    return clean_prompt(read_all(stdin, "standard input")).value();
  }
  if (path) return prompt_from_file(*path);
  if (words.empty()) return {};
  std::string text = words[0];
  for (const auto& word : words.subspan(1)) text += ' ' + word;
  return clean_prompt(text).value();
}

void with_editor(std::string_view initial, const std::function<void(const std::string&)>& use) {
  const auto editor = editor_command();
  const auto path = write_draft(initial);
  std::error_code unreadable;
  try {
    run_editor(editor, path);
    use(clean_prompt(read_file(path)).value());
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
