#include "frames.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/text/fail.hpp"
#include "tabq/printable.hpp"

namespace tabq::attach {
namespace {

using nlohmann::json;

constexpr int version = 1;
constexpr std::size_t header_bytes = 5;
constexpr std::array<std::string_view, 6> roles{"control", "watch", "tail", "follow", "screen", "kill"};

template <class Read>
auto parse(std::string_view text, Read read) {
  try {
    return read(json::parse(text));
  } catch (const json::exception& error) {
    fail(Code::invalid, "a bad frame on the attach socket: {}", error.what());
  }
}

term::Size size_in(const json& fields) {
  const auto side = [&](const char* name) {
    const double value = fields.at(name);
    if (value < 1) fail(Code::invalid, "a terminal cannot have {} {}", value, name);
    return static_cast<int>(std::min<double>(value, term::max_size.columns));
  };
  return term::clamp_size({side("columns"), side("rows")});
}

}  // namespace

void put_frames(std::string& out, Frame::Type type, std::string_view payload) {
  do {
    const auto part = payload.substr(0, Frame::max_payload);
    out += static_cast<char>(type);
    for (const int shift : {24, 16, 8, 0}) out += static_cast<char>(part.size() >> shift);
    out += part;
    payload.remove_prefix(part.size());
  } while (!payload.empty());
}

void FrameReader::feed(std::string_view bytes) { bytes_.erase(0, std::exchange(read_, 0)) += bytes; }

std::optional<Frame> FrameReader::next() {
  const auto rest = std::string_view(bytes_).substr(read_);
  if (rest.size() < header_bytes) return {};
  std::size_t size = 0;
  for (const unsigned char byte : rest.substr(1, header_bytes - 1)) size = size << 8 | byte;
  if (size > Frame::max_payload) {
    fail(Code::invalid, "a frame of {} bytes is over the limit of {}", size, Frame::max_payload);
  }
  if (rest.size() < header_bytes + size) return {};
  read_ += header_bytes + size;
  return Frame{static_cast<Frame::Type>(rest[0]), rest.substr(header_bytes, size)};
}

std::string to_json(const Hello& hello) {
  json fields{{"version", version}, {"role", roles.at(static_cast<int>(hello.role))}, {"fixed", hello.fixed}};
  if (hello.size) fields.update({{"columns", hello.size->columns}, {"rows", hello.size->rows}});
  return fields.dump();
}

std::string to_json(term::Size size) { return json{{"columns", size.columns}, {"rows", size.rows}}.dump(); }
std::string to_json(ExitStatus exit) { return json{{"status", exit.status}, {"killed", exit.killed}}.dump(); }
std::string error_json(std::string_view message) { return json{{"message", message}}.dump(); }

Hello read_hello(std::string_view text) {
  return parse(text, [](const json& fields) {
    if (fields.at("version") != version) {
      fail(Code::invalid, "this runner speaks version {} of the attach socket; restart the agent", version);
    }
    const auto* role = std::ranges::find(roles, fields.at("role").get<std::string>());
    if (role == roles.end()) fail(Code::invalid, "the roles are {}", fmt::join(roles, ", "));
    Hello hello{.role = static_cast<Role>(role - roles.begin()), .fixed = fields.value("fixed", false)};
    if (fields.contains("columns") || fields.contains("rows")) hello.size = size_in(fields);
    return hello;
  });
}

term::Size read_size(std::string_view text) { return parse(text, size_in); }

ExitStatus read_exit_status(std::string_view text) {
  return parse(text, [](const json& fields) { return ExitStatus{fields.at("status"), fields.at("killed")}; });
}

std::string read_error(std::string_view text) {
  return parse(text, [](const json& fields) { return printable(fields.at("message").get<std::string>()); });
}

}  // namespace tabq::attach
