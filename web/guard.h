// Keeps the pages of other sites from using a visitor's cluster through the visitor's browser.
#pragma once

#include <set>

#include "web/http/exchange.h"

namespace dassie::web {

inline constexpr const char* kHostNamesKey = "dassie.web.host-names";

/// Throws kAccessDenied if the request is for a host that is neither an IP address nor among
/// `host_names`, which are in lower case, or if another site's page has made it.
void check_site(const Exchange& exchange, const std::set<std::string>& host_names);

}  // namespace dassie::web
