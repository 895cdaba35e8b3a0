#include "chosen_hub.hpp"

#include <boost/algorithm/string.hpp>

#include "hub_config.hpp"
#include "tabq/checkout.hpp"
#include "tools/cli/support/parts.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/tabs.hpp"
#include "tools/runner/git/branch/remote_branch.hpp"

namespace tabq::cli {
namespace {

/// The checkout's name for a tab, or "" in a directory that was deleted.
std::string checkout_name() {
  std::error_code deleted;
  const auto directory = std::filesystem::current_path(deleted);
  return deleted ? "" : default_tab_name(directory);
}

}  // namespace

std::optional<ChosenHub> chosen_hub(const Args& args) {
  // A hub that is turned off must not need a readable file.
  const auto is_off = [](const std::string& urls) { return urls.empty() || boost::iequals(urls, "off"); };
  const auto variable = environment("TABQ_HUB");
  const auto given = args.has(hub_option) ? args.text(hub_option)
                     : variable.empty()   ? std::nullopt
                                          : std::optional(variable);
  if (given == "") refuse("the value of --hub is empty; give a URL, or off");
  auto configured =
      given && is_off(*given) ? Attributes() : hub_config(named_tab(args).value_or(checkout_name()));
  const std::string urls = given.value_or(configured["hub"]);
  if (is_off(urls)) {
    for (const Option& option : {remote_option, trust_option}) {
      if (args.has(option)) refuse(fmt::format("--{} needs a hub; give --hub URL", option.name));
    }
    return {};
  }
  // What the file says of its own hub must not vouch for another, nor be sent there.
  if (!configured["hub"].empty() && configured["hub"] != urls) configured.clear();

  // The URL may have a secret too.
  setenv("TABQ_HUB", "off", 1);
  const auto take = [&](const std::string& key) {
    const std::string name = "TABQ_" + boost::to_upper_copy(key);
    const std::string value = environment(name.c_str());
    unsetenv(name.c_str());
    return value.empty() ? configured[key] : value;
  };
  ChosenHub chosen{.remote = args.text(remote_option).value_or(take("hub_remote"))};
  if (chosen.remote.empty()) chosen.remote = "origin";
  hub::Address& address = chosen.address;
  const std::string trusted = take("hub_trusted");
  address.trusted = args.has(trust_option) || trusted == "1" || boost::iequals(trusted, "true");
  address.user = take("hub_user");
  address.password = take("hub_password");
  address.token = take("hub_token");
  address.creds = take("hub_creds");
  address.ca = take("hub_ca");
  address.cert = take("hub_cert");
  address.key = take("hub_key");
  address.tls = !address.ca.empty() || !address.cert.empty();
  hub::add_urls(address, urls);
  return chosen;
}

void note_hub_option(const Args& args) {
  if (args.has(hub_option) && on_terminal() && !args.has(json_option))
    note("any command above needs --hub too, unless you set TABQ_HUB; agents start with `tabq work`");
}

std::unique_ptr<hub::Connection> connect_to(const ChosenHub& chosen) {
  const auto module = find_part({"lib/tabq/tabq-hub-nats.so"});
  if (!module) {
    throw Failure(
        Code::system,
        "the NATS part, which a hub needs, is not installed. It comes with tabq's .deb.\n"
        "To build it, install the NATS C client (libnats-dev), and run tools/install in tabq's checkout");
  }
  return hub::connect(*module, chosen.address);
}

hub::TabLabel chosen_tab(const Args& args, const ChosenHub& chosen, hub::Connection& connection) {
  if (const auto name = named_tab(args)) return {*name};
  const auto repository = git::Repository::find(std::filesystem::current_path());
  hub::TabLabel label{
      checkout_name(),
      printable((repository ? git::project_at(*repository, chosen.remote) : std::nullopt).value_or(""))};
  if (label.project.empty()) return label;

  const auto labels = hub::list_shared_tabs(connection);
  const auto same = std::ranges::find(labels, label.project, &hub::TabLabel::project);
  if (same != labels.end()) return *same;
  const bool is_taken = std::ranges::any_of(labels, [&](const hub::TabLabel& other) {
    return boost::iequals(other.name, label.name) && !other.project.empty();
  });
  if (is_taken) label.name += '-' + label.project;
  return label;
}

}  // namespace tabq::cli
