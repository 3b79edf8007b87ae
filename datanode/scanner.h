#pragma once

#include "datanode/replica_store.h"
#include "datanode/settings.h"
#include "datanode/throttle.h"

namespace dassie::datanode {

/// Finds damage that no reader has met, by reading every finalized replica once in a period.
class Scanner {
 public:
  Scanner(const Settings& settings, const Volumes& volumes, const ReplicaStore& store)
      : settings_(settings), volumes_(volumes), store_(store), throttle_(settings.scan_rate) {}

  /// Reads a little of each volume, at the pace of the settings. Returns whether more is due.
  bool step();

 private:
  bool step(Volume& volume, size_t volume_count);

  const Settings& settings_;
  const Volumes& volumes_;
  const ReplicaStore& store_;
  Throttle throttle_;
};

}  // namespace dassie::datanode
