#include "args.hpp"

#include <charconv>

namespace tabq::cli {

std::uint64_t parse_number(std::string_view text, std::string_view what) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) {
    refuse(in_quotes(text) + " is not " + std::string(what) + ": give a whole number");
  }
  return value;
}

std::optional<std::string> Args::text(const Option& option) const {
  if (!has(option)) return {};
  return options.at(option.name).back();
}

std::optional<Millis> Args::duration(const Option& option) const {
  if (!has(option)) return {};
  return parse_duration(*text(option)).value();
}

std::optional<std::uint64_t> Args::number(const Option& option) const {
  if (!has(option)) return {};
  return parse_number(*text(option), "a value for --" + std::string(option.name));
}

std::uint64_t Args::number(std::size_t operand, std::string_view what) const {
  return parse_number(operands.at(operand), what);
}

std::vector<Id> Args::ids() const {
  std::vector<Id> ids(operands.size());
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = number(i, "an item id");
  return ids;
}

void refuse(const std::string& message) { throw Failure(Code::invalid, message); }

std::string in_quotes(std::string_view text) { return '"' + printable(text) + '"'; }

}  // namespace tabq::cli
