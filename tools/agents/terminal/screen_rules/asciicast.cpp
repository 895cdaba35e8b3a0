#include "asciicast.hpp"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "base/text/fail.hpp"
#include "screen_rules.hpp"
#include "tabq/text.hpp"
#include "tools/agents/terminal/profiles/profiles.hpp"
#include "tools/term/screen/redraw.hpp"

namespace tabq::agents {
namespace {

using nlohmann::json;

term::Size checked_size(std::int64_t columns, std::int64_t rows) {
  if (columns < 1 || rows < 1 || columns > term::max_size.columns || rows > term::max_size.rows) {
    throw Failure(Code::invalid, fmt::format("a screen of {}x{} is outside 1x1 to {}x{}", columns, rows,
                                             term::max_size.columns, term::max_size.rows));
  }
  return {static_cast<int>(columns), static_cast<int>(rows)};
}

term::Size header_size(const json& header) {
  const auto whole = [&](const char* key) { return header.contains(key) && header[key].is_number_integer(); };
  if (!whole("version") || header["version"] != 2 || !whole("width") || !whole("height")) {
    throw Failure(Code::invalid, "not an asciicast v2 header, which has version 2, a width and a height");
  }
  return checked_size(header["width"], header["height"]);
}

void play(const json& event, term::Emulator& screen) {
  if (!event.is_array() || event.size() != 3 || !event[1].is_string() || !event[2].is_string()) {
    throw Failure(Code::invalid, "not an asciicast event, which is [time, code, data]");
  }
  const auto& data = event[2].get_ref<const std::string&>();
  if (event[1] == "o") screen.feed(data);
  if (event[1] == "r") {
    const auto cross = std::min(data.find('x'), data.size());
    const auto number = [&](std::size_t at) { return std::strtoll(data.c_str() + at, nullptr, 10); };
    screen.resize(checked_size(number(0), number(std::min(cross + 1, data.size()))));
  }
}

}  // namespace

Inspection inspect_cast(const std::string& profile_name, const std::string& path) {
  const auto profile = load_profile(profile_name);
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) {
    const auto why = file.eof() ? "it is empty" : errno_text();
    throw Failure(Code::invalid, fmt::format("cannot read {}: {}", printable(path), why));
  }
  std::size_t number = 1;
  try {
    term::Emulator screen(header_size(json::parse(line, nullptr, false)));
    while (++number, std::getline(file, line)) {
      if (line.find_first_not_of(" \r") != line.npos) play(json::parse(line, nullptr, false), screen);
    }
    const auto verdict = classify_screen(profile.box, screen);
    return {verdict.screen, term::screen_text(screen) + explain(profile, verdict, screen)};
  } catch (const Failure& failure) {
    throw Failure(failure.code(), fmt::format("{}:{}: {}", printable(path), number, failure.what()));
  }
}

std::string asciicast_event(double seconds, char code, const std::string& data) {
  const auto quoted = json(data).dump(-1, ' ', false, json::error_handler_t::replace);
  return fmt::format("[{:.6f}, \"{}\", {}]\n", seconds, code, quoted);
}

}  // namespace tabq::agents
