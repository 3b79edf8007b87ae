#pragma once

#include "common/background.h"
#include "namenode/blocks/mender.h"

namespace dassie::namenode {

/// Finds the complete blocks that need repair, and has them mended, those with the fewest good
/// replicas first. It rests in safe mode.
class Repair {
 public:
  Repair(Driver& driver, Mender& mender);
  ~Repair();

 private:
  /// Queues the blocks that need repair since a datanode has come or gone. Returns whether any has.
  bool sweep_if_nodes_changed();
  /// Queues those of the blocks, or of a node's replicas, in a range that need repair.
  void sweep(kv::Range range);
  void work_through_queue();
  /// Waits until at most so many steps are running, not counting those that seem to hang.
  void await_steps(size_t most);
  void start_step(const std::string& queue_key);
  void step(const std::string& queue_key);

  Driver& driver_;
  Mender& mender_;
  Standings swept_with_;
  Instant rest_until_;
  std::mutex mutex_;
  std::condition_variable step_ended_;
  /// When each block's step began.
  std::map<BlockId, Instant> running_;
  ThreadPool pool_;
  Periodic thread_;
};

}  // namespace dassie::namenode
