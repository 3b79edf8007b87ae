// The web role: WebHDFS, pages and metrics.
#pragma once

#include <dassie/config.h>

#include "common/net/listener.h"

namespace dassie::web {

/// Where clients find the role.
inline constexpr const char* kAddressKey = "dfs.namenode.http-address";
inline constexpr uint16_t kDefaultPort = 9870;

net::Endpoint address_in(const Config& config);

/// Serves until the process ends. It needs no other role to be up.
void start(const Config& config, const net::Endpoint& namenode, const net::Endpoint& own_address,
           net::Listener listener);

}  // namespace dassie::web
