#pragma once

#include <filesystem>

#include "common/net/listener.h"

namespace dassie::mapred {

/// Starts a scheduler, which serves until its process ends. Jobs that its last run left unfinished
/// are recorded as interrupted and their output is removed, for their submitters to run again.
void start_scheduler(const std::filesystem::path& directory, const std::string& secret,
                     net::Listener listener, Duration worker_dead_after);

}  // namespace dassie::mapred
