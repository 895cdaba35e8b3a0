/// Which hub a command uses, by its options, the environment and config.toml, and which tab there.
#pragma once

#include "tools/cli_common/args.hpp"
#include "tools/hub/backlog/shared_tab.hpp"

namespace tabq::cli {

struct ChosenHub {
  hub::Address address;
  std::string remote;  ///< The name of the git remote.
};

/// Returns nothing if the command is local. Takes the credentials out of the environment, so that no agent,
/// check or hook inherits them.
std::optional<ChosenHub> chosen_hub(const Args& args);

/// The commands that tabq suggests are the same as for a local tab. This tells a person what they lack.
void note_hub_option(const Args& args);

/// Throws, saying why, unless the hub is safe and takes the connection.
std::unique_ptr<hub::Connection> connect_to(const ChosenHub& chosen);

/// The tab of -t or TABQ_TAB. Otherwise the one that a clone of the same repository has made, or else the one
/// that is named after this checkout.
hub::TabLabel chosen_tab(const Args& args, const ChosenHub& chosen, hub::Connection& connection);

}  // namespace tabq::cli
