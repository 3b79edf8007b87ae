#include "mapred/scheduler/pending_tasks.h"

#include <algorithm>

namespace dassie::mapred {

void PendingTasks::add(size_t task, std::vector<std::string> datanodes) {
  if (datanodes.empty()) datanodes.emplace_back("nowhere");
  for (const std::string& datanode : datanodes) by_datanode_[datanode].insert(task);
  datanodes_[task] = std::move(datanodes);
}

std::optional<size_t> PendingTasks::take(const std::string& datanode,
                                         const std::set<std::string>& staffed, Instant now) {
  if (empty()) return std::nullopt;
  if (!last_local_start_) last_local_start_ = now;
  if (const auto local = by_datanode_.find(datanode); local != by_datanode_.end()) {
    last_local_start_ = now;
    return remove(*local->second.begin());
  }
  const auto is_staffed = [&](const std::string& holder) { return staffed.contains(holder); };
  for (const auto& [holder, tasks] : by_datanode_) {
    if (std::ranges::none_of(datanodes_.at(*tasks.begin()), is_staffed))
      return remove(*tasks.begin());
  }
  if (now - *last_local_start_ < locality_wait_) return std::nullopt;
  return remove(datanodes_.begin()->first);
}

size_t PendingTasks::remove(size_t task) {
  for (const auto removed = datanodes_.extract(task);
       const std::string& datanode : removed.mapped()) {
    by_datanode_[datanode].erase(task);
    if (by_datanode_[datanode].empty()) by_datanode_.erase(datanode);
  }
  return task;
}

}  // namespace dassie::mapred
