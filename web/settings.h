#pragma once

#include <dassie/config.h>

#include <set>

#include "common/clock.h"
#include "common/net/endpoint.h"

namespace dassie::web {

/// How long a page or a scrape waits for a role that may be stuck.
inline constexpr Duration kPatience = std::chrono::seconds(3);

/// The role's settings, read and checked once. docs/web.md describes them.
struct Settings {
  /// Throws unless this process is the owner's, whose word on names the namenode takes.
  Settings(Config all, net::Endpoint namenode_address, net::Endpoint own_address);

  /// Whether the user can read the cluster's secret, which is what `dassie job` takes.
  bool is_administrator(const std::string& user) const;

  Config config;
  net::Endpoint namenode;
  net::Endpoint address;
  /// In lower case.
  std::set<std::string> host_names;
  Duration datanode_silent_after;
};

}  // namespace dassie::web
