#pragma once

#include <functional>

#include "common/net/listener.h"
#include "web/http/exchange.h"

namespace dassie::web {

struct HttpOptions {
  size_t most_connections;
  /// For the whole head of a request, from the end of the one before.
  Duration request_timeout;
  /// For each pause within a body, either way.
  Duration stall_timeout;
  /// Go with each answer that has none of the same name.
  std::map<std::string, std::string> headers;
  /// What a client hears that speaks Hadoop's RPC protocol here.
  std::string advice_for_rpc;
};

/// Serves until the process ends, with a thread for each connection. A handler that throws ends its
/// connection.
void serve_http(net::Listener listener, HttpOptions options,
                std::function<void(Exchange&)> handler);

}  // namespace dassie::web
