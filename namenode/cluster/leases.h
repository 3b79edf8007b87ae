#pragma once

#include <map>
#include <mutex>
#include <string>

#include "common/clock.h"

namespace dassie::namenode {

/// When each writing client was last heard from. Who holds which file is in the store; after a
/// restart, every lease runs afresh. Thread-safe.
class Leases {
 public:
  void renew(const std::string& client) {
    const std::scoped_lock lock(mutex_);
    renewed_[client] = SteadyClock::now();
  }

  bool is_older_than(const std::string& client, Duration limit) const {
    const std::scoped_lock lock(mutex_);
    const auto found = renewed_.find(client);
    return SteadyClock::now() - (found == renewed_.end() ? started_ : found->second) > limit;
  }

  /// Forgotten clients still count as older than the limit, since the start is older still.
  void forget_older_than(Duration limit) {
    const std::scoped_lock lock(mutex_);
    const Instant cutoff = SteadyClock::now() - limit;
    std::erase_if(renewed_, [&](const auto& lease) { return lease.second < cutoff; });
  }

 private:
  mutable std::mutex mutex_;
  Instant started_ = SteadyClock::now();
  std::map<std::string, Instant> renewed_;
};

}  // namespace dassie::namenode
