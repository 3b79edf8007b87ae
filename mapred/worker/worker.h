#pragma once

#include <filesystem>
#include <string>

#include "common/net/listener.h"

namespace dassie::mapred {

struct WorkerOptions {
  net::Endpoint scheduler;
  /// For reduce tasks on other workers, and the "ip:port" at which they reach it.
  net::Listener listener;
  std::string address;
  /// The "ip:port" of the datanode beside it.
  std::string datanode;
  Duration dead_after;
  /// How many tasks it runs at a time.
  uint32_t slots = 1;
};

/// Starts a worker, and returns once the scheduler has accepted it. It serves until its process
/// ends, and its tasks end with it.
void start_worker(const std::filesystem::path& directory, const std::string& secret,
                  WorkerOptions options);

/// Removes the files of the jobs that a stopped worker was running.
void remove_scratch(const std::filesystem::path& directory);

}  // namespace dassie::mapred
