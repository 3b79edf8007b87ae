#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/clock.h"

namespace dassie::mapred {

/// The tasks of one phase that wait for a slot. A task waits for a worker beside its data for as
/// long as such workers keep taking tasks, and briefly after that.
class PendingTasks {
 public:
  explicit PendingTasks(Duration locality_wait) : locality_wait_(locality_wait) {}

  /// Without `datanodes`, it runs as well on any worker.
  void add(size_t task, std::vector<std::string> datanodes);
  bool empty() const { return datanodes_.empty(); }

  /// For the worker beside `datanode`. `staffed` are the datanodes that have a worker.
  std::optional<size_t> take(const std::string& datanode, const std::set<std::string>& staffed,
                             Instant now);

 private:
  size_t remove(size_t task);

  Duration locality_wait_;
  std::optional<Instant> last_local_start_;
  std::map<size_t, std::vector<std::string>> datanodes_;
  /// No set is empty.
  std::map<std::string, std::set<size_t>> by_datanode_;
};

}  // namespace dassie::mapred
