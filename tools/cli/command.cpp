#include "command.hpp"

#include <charconv>

namespace tabq::cli {
namespace {

std::uint64_t parse_number(std::string_view text, std::string_view what) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) {
    refuse(in_quotes(text) + " is not " + std::string(what) + ": give a whole number");
  }
  return value;
}

}  // namespace

std::optional<std::string> Args::text(const Option& option) const {
  if (!has(option)) return {};
  return options.at(option.name);
}

std::vector<std::string> Args::all(const Option& option) const {
  if (!has(option)) return {};
  return all_values.at(option.name);
}

std::optional<Millis> Args::duration(const Option& option) const {
  if (!has(option)) return {};
  return parse_duration(options.at(option.name)).value();
}

std::optional<std::uint64_t> Args::number(const Option& option) const {
  if (!has(option)) return {};
  return parse_number(options.at(option.name), "a value for --" + std::string(option.name));
}

std::uint64_t Args::number(std::size_t operand, std::string_view what) const {
  return parse_number(operands.at(operand), what);
}

std::vector<Id> Args::ids() const {
  std::vector<Id> ids(operands.size());
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = number(i, "an item id");
  return ids;
}

const std::vector<Group>& groups() {
  static const std::vector<Group> all{
      {"Agents", run_commands()},
      {"Write prompts", add_commands()},
      {"Plan work", import_commands()},
      {"Read a tab", read_commands()},
      {"Arrange the queue", arrange_commands()},
      {"Steer", steer_commands()},
      {"After a stop", restart_commands()},
      {"See what is happening", status_commands()},
      {"In the terminal", view_commands()},
      {"Other front ends", part_commands()},
      {"Fit an agent", profile_commands()},
      {"In scripts", wait_commands()},
      {"Housekeeping", broker_commands()},
      {"For your shell", shell_commands()},
      {"When something is wrong", doctor_commands()},
  };
  return all;
}

const Command& find_command(std::string_view name) {
  for (const auto& group : groups()) {
    for (const auto& command : group.commands) {
      if (command.name == name) return command;
    }
  }
  if (name.starts_with('-')) refuse("options follow the verb, as in: tabq ls -t web");
  refuse("there is no verb " + in_quotes(name) + "; see tabq --help");
}

void refuse(const std::string& message) { throw Failure(Code::invalid, message); }

std::string in_quotes(std::string_view text) { return '"' + printable(text) + '"'; }

}  // namespace tabq::cli
