#include "address.hpp"

#include <arpa/inet.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "base/text/fail.hpp"
#include "base/text/strings.hpp"

namespace tabq::hub {
namespace {

/// The host of a URL that add_urls() has made.
std::string host_of(const std::string& server) {
  const std::size_t start = server.find("://") + 3;
  return boost::trim_copy_if(server.substr(start, server.rfind(':') - start), boost::is_any_of("[]"));
}

/// Any other name could be made to point elsewhere.
bool is_loopback(const std::string& host) {
  in_addr four{};
  in6_addr six{};
  if (inet_pton(AF_INET, host.c_str(), &four) == 1) return ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET;
  if (inet_pton(AF_INET6, host.c_str(), &six) == 1) return IN6_IS_ADDR_LOOPBACK(&six);
  return host == "localhost";
}

std::string percent_decoded(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string digits(text.substr(at + 1, 2));
    const bool escaped = text[at] == '%' && digits.size() == 2 && boost::all(digits, boost::is_xdigit());
    bytes += escaped ? static_cast<char>(std::stoi(digits, nullptr, 16)) : text[at];
    at += escaped ? 2 : 0;
  }
  return bytes;
}

void add_url(Address& address, std::string_view url) {
  const std::size_t scheme_end = url.find("://");
  const auto scheme = scheme_end == url.npos ? "nats" : boost::to_lower_copy(std::string(url, 0, scheme_end));
  if (scheme_end != url.npos) url.remove_prefix(scheme_end + 3);
  if (const std::size_t at = url.rfind('@'); at != url.npos) {
    const std::size_t colon = std::min(url.find(':'), at);
    (colon == at ? address.token : address.user) = percent_decoded(url.substr(0, colon));
    if (colon != at) address.password = percent_decoded(url.substr(colon + 1, at - colon - 1));
    url.remove_prefix(at + 1);
  }
  if (url.ends_with('/')) url.remove_suffix(1);

  const std::size_t colon = url.find(':', url.starts_with('[') ? url.find(']') : 0);
  const std::string host = boost::to_lower_copy(std::string(url.substr(0, colon)));
  const std::string port(colon == url.npos ? "4222" : url.substr(colon + 1));
  const bool has_port = !port.empty() && port.size() <= 5 && boost::all(port, boost::is_digit()) &&
                        std::stoi(port) != 0 && std::stoi(port) <= UINT16_MAX;
  const bool has_host = !host.empty() && boost::all(host, boost::is_alnum() || boost::is_any_of("-_.:[]"));
  if ((scheme != "nats" && scheme != "tls") || !has_host || !has_port)
    fail(Code::invalid, "a hub is nats://HOST[:PORT] or tls://HOST[:PORT], or several with commas, or off");
  address.tls |= scheme == "tls";
  address.servers.push_back(fmt::format("{}://{}:{}", scheme, host, port));
}

}  // namespace

std::string Address::shown() const { return fmt::to_string(fmt::join(servers, ",")); }

bool Address::needs_protection() const {
  return !trusted && !std::ranges::all_of(servers, is_loopback, host_of);
}

void add_urls(Address& address, std::string_view urls) {
  for (const auto url : split(urls, ',')) add_url(address, boost::trim_copy(std::string(url)));
}

void check_address(const Address& address) {
  for (const std::string& file : {address.creds, address.ca, address.cert, address.key}) {
    if (!file.empty() && access(file.c_str(), R_OK) != 0) fail_errno("read", file, Code::invalid);
  }
  if (address.cert.empty() != address.key.empty())
    fail(Code::invalid, "give both TABQ_HUB_CERT and TABQ_HUB_KEY, or neither");
  if (!address.needs_protection() || (address.tls && address.has_credentials())) return;
  std::vector<std::string_view> missing;
  if (!address.tls) missing.emplace_back("TLS (a tls:// URL)");
  if (!address.has_credentials())
    missing.emplace_back("credentials (TABQ_HUB_CREDS, or TABQ_HUB_USER and TABQ_HUB_PASSWORD)");
  fail(Code::refused, "the hub {} is not on loopback, so it needs {}: {}", address.shown(),
       fmt::join(missing, " and "), trust_advice);
}

}  // namespace tabq::hub
