#pragma once

#include <dassie/config.h>

#include <filesystem>
#include <string>

#include "common/net/listener.h"

namespace dassie::datanode {

struct Options {
  std::filesystem::path directory;
  net::Endpoint namenode;
  std::string secret;
  net::Listener transfer_listener;
  net::Listener rpc_listener;
  /// Where others reach those two. Both have the same host.
  net::Endpoint advertised_transfer;
  net::Endpoint advertised_rpc;
};

/// Starts a datanode, and returns once the namenode has accepted it. It serves until its process
/// ends; all that it has acknowledged is on disk, so there is nothing to shut down.
void start(const Config& config, Options options);

/// Those of a datanode's data directories that hold an index.
std::vector<std::filesystem::path> stores_of(const Config& config,
                                             const std::filesystem::path& directory);

/// Makes the indexes of a stopped datanode open again if their logs are damaged. Returns where it
/// has kept the damaged ones.
std::vector<std::filesystem::path> repair(const Config& config,
                                          const std::filesystem::path& directory);

}  // namespace dassie::datanode
