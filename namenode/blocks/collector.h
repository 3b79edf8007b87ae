#pragma once

#include "common/background.h"
#include "namenode/driver.h"

namespace dassie::namenode {

/// Frees an inode that has left the tree, with all that is below it: at once if that is little,
/// and otherwise through the collector.
void discard(WriteContext& context, const Inode& inode);

/// Frees removed trees and large files piece by piece, so that a delete takes constant time and
/// holds up no one. It goes on after a restart.
class Collector {
 public:
  explicit Collector(Driver& driver);
  ~Collector();

 private:
  /// Returns whether there may be more to do.
  bool collect_some(WriteContext& context);

  Driver& driver_;
  std::string first_key_;  // Nothing waits before it.
  Periodic thread_;
};

}  // namespace dassie::namenode
