// Starts and stops a whole cluster on this machine.
#pragma once

#include "shell/dassie/addresses.h"

namespace dassie::shell {

/// Names of roles or of single members, such as "worker" and "datanode-2". Empty for all.
using Selection = std::vector<std::string>;

struct StartOptions {
  Selection selection;
  std::optional<int> datanodes;
  std::optional<uint16_t> port;
  NetworkOptions network;
  /// Stays until a signal comes or a member ends, and then stops the rest.
  bool foreground = false;
};

/// Starts the members that are not running, and waits until they serve. If one cannot, the others
/// that it started are stopped again.
void start_cluster(const Home& home, const StartOptions& options);

/// Returns whether anything was running.
bool stop_cluster(const Home& home, const Selection& selection);

}  // namespace dassie::shell
