/// The bridge's command line. `tabq bridge iceoryx` checks the options' syntax, and then runs this program.
#include <fmt/format.h>
#include <getopt.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>

#include "bridge.hpp"

namespace tabq::bridge {
namespace {

constexpr std::size_t part_bytes = 100;
constexpr std::chrono::seconds sync_timeout{60};

struct Request {
  std::optional<std::string> tab;
  std::optional<bool> from_topic;
  bool has_from_option = false;
  Route route;
};

[[noreturn]] void refuse(const std::string& problem) {
  throw Failure(Code::invalid, problem + "\nSee tabq bridge --help");
}

void read_topic(Route& route, const std::string& name) {
  route.name = name;
  std::istringstream text(name);
  std::array<iox::capro::IdString_t, 3> parts;
  for (auto& id : parts) {
    std::string part;
    std::getline(text, part, '/');
    if (part.empty() || part.size() > part_bytes || std::ranges::count(name, '/') != 2) {
      refuse(fmt::format("\"{}\" is not a topic: give SERVICE/INSTANCE/EVENT, each of 1 to {} bytes",
                         printable(name), part_bytes));
    }
    id = iox::capro::IdString_t(iox::cxx::TruncateToCapacity, part);
  }
  route.topic = {parts[0], parts[1], parts[2]};
}

Request parse(int argc, char** argv) {
  const std::array<option, 6> options{{{"tab", required_argument, nullptr, 't'},
                                       {"from", required_argument, nullptr, 'f'},
                                       {"to", required_argument, nullptr, 'o'},
                                       {"max-items", required_argument, nullptr, 'm'},
                                       {"push-back", no_argument, nullptr, 'p'}}};
  Request request;
  for (int letter = 0; (letter = getopt_long(argc, argv, "", options.data(), nullptr)) != -1;) {
    if (letter == '?') refuse("bad usage");
    if (letter == 't') request.tab = optarg;
    if (letter == 'p') request.route.backpressure = true;
    if (letter == 'm') request.route.max_items = std::stoull(optarg);
    if (letter == 'p' || letter == 'm') request.has_from_option = true;
    if (letter == 'f' || letter == 'o') {
      if (request.from_topic) refuse("give --from or --to, not both");
      request.from_topic = letter == 'f';
      read_topic(request.route, optarg);
    }
  }
  if (request.from_topic == false && request.has_from_option)
    refuse("--push-back and --max-items go with --from");
  return request;
}

void run(const Request& request) {
  const RoudiConnection roudi;
  if (!request.from_topic) refuse("give --from TOPIC or --to TOPIC");
  Tab tab =
      (request.tab ? Tab::open(*request.tab) : Tab::open_directory(std::filesystem::current_path())).value();
  (*request.from_topic ? topic_to_tab : tab_to_topic)(request.route, tab, roudi);
  tab.sync(sync_timeout).value();
  if (roudi.gone()) throw Failure(Code::system, std::string(gone_message));
}

}  // namespace
}  // namespace tabq::bridge

int main(int argc, char** argv) {
  try {
    tabq::bridge::run(tabq::bridge::parse(argc, argv));
    return 0;
  } catch (const tabq::Failure& failure) {
    tabq::bridge::log(failure.what());
    return failure.code() == tabq::Code::invalid ? 2 : 1;
  } catch (const std::exception& error) {
    tabq::bridge::log(tabq::printable(error.what()));
    return 1;
  }
}
