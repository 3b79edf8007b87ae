#include "web/guard.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/url/ipv4_address.hpp>
#include <boost/url/ipv6_address.hpp>

#include "common/error.h"
#include "common/text.h"

namespace dassie::web {
namespace {

bool is_ip_address(std::string_view name) {
  if (name.starts_with('[') && name.ends_with(']'))
    return boost::urls::parse_ipv6_address(name.substr(1, name.size() - 2)).has_value();
  return boost::urls::parse_ipv4_address(name).has_value();
}

/// Whoever owns a name can point it at this machine, and their page then counts as one of ours.
void check_host(std::string_view host, const std::set<std::string>& names) {
  // Browsers always send one.
  if (host.empty()) return;
  // Boost's parser of authorities refuses a name that starts like an IPv4 address.
  const size_t colon = host.rfind(':');
  const bool has_port =
      colon != std::string_view::npos && parse_integer<uint16_t>(host.substr(colon + 1));
  const std::string name =
      boost::to_lower_copy(std::string(has_port ? host.substr(0, colon) : host));
  if (is_ip_address(name) || names.contains(name)) return;
  fail(ErrorKind::kAccessDenied,
       "this server is not known as '{}'; use its IP address, or add the name to the setting {}",
       name, kHostNamesKey);
}

}  // namespace

void check_site(const Exchange& exchange, const std::set<std::string>& host_names) {
  const std::string host(exchange.header("Host"));
  check_host(host, host_names);
  const std::string_view origin = exchange.header("Origin");
  if (!origin.empty() && origin != "http://" + host && origin != "https://" + host)
    fail(ErrorKind::kAccessDenied, "a page from {} may not use this cluster", origin);
  // An image or a script is fetched without an Origin. A link may be followed, unless it has
  // parameters: even a read under a new name makes a home directory.
  const std::string_view site = exchange.header("Sec-Fetch-Site");
  const bool has_parameters = exchange.target().contains('?');
  const bool is_plain_link = exchange.header("Sec-Fetch-Dest") == "document" && !has_parameters;
  // Browsers send those two only to localhost and over TLS.
  const std::string_view referrer = exchange.header("Referer");
  const bool is_referred = !referrer.empty() && !referrer.starts_with("http://" + host + '/') &&
                           !referrer.starts_with("https://" + host + '/');
  if (((site == "cross-site" || site == "same-site") && !is_plain_link) ||
      (is_referred && has_parameters)) {
    fail(ErrorKind::kAccessDenied,
         "another site may only link to these pages, and without parameters; enter the address "
         "yourself");
  }
}

}  // namespace dassie::web
