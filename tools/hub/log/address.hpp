/// Where a hub is, how to sign in there, and whether that is safe.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tabq::hub {

struct Address {
  std::vector<std::string> servers;  ///< Each is such as "nats://host:4222", and has no secret.
  bool tls = false;
  bool trusted = false;  ///< The user says that nobody on the network need be kept out.
  std::string user;
  std::string password;
  std::string token;
  // The paths of files.
  std::string creds;
  std::string ca;
  std::string cert;
  std::string key;

  /// The servers with commas between them, for messages.
  [[nodiscard]] std::string shown() const;
  [[nodiscard]] bool has_credentials() const {
    return !user.empty() || !token.empty() || !creds.empty() || !cert.empty();
  }
  /// Whether other machines could reach it, so that it must have TLS and ask for credentials.
  [[nodiscard]] bool needs_protection() const;
};

/// Adds the URLs, which have commas between them, and any credentials in them. Throws Code::invalid for a
/// bad one, without repeating it.
void add_urls(Address& address, std::string_view urls);

/// Throws unless the hub needs no protection, or has TLS and credentials.
void check_address(const Address& address);

/// How every refusal of an unprotected hub ends.
inline constexpr std::string_view trust_advice =
    "whoever can publish there can run code on every worker. If you trust all of the network, add "
    "--trust-network";

}  // namespace tabq::hub
