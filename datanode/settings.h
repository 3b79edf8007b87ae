#pragma once

#include <dassie/config.h>

#include <filesystem>
#include <vector>

#include "common/clock.h"

namespace dassie::datanode {

/// A datanode's settings, read and checked once. docs/configuration.md describes them.
struct Settings {
  /// `directory` is the datanode's own, and bears its name, such as "datanode-2".
  Settings(const Config& config, const std::filesystem::path& directory);

  std::vector<std::filesystem::path> data_directories;
  uint64_t reserved_bytes;
  std::string rack;
  Duration heartbeat_interval;
  Duration transfer_timeout;
  /// In bytes a second. Zero lifts the limit on copies, and turns the scanner off.
  uint64_t copy_rate;
  uint64_t scan_rate;
  Duration scan_period;
};

}  // namespace dassie::datanode
