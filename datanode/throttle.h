#pragma once

#include <algorithm>
#include <mutex>
#include <thread>

#include "common/clock.h"

namespace dassie::datanode {

/// Holds work to an average number of bytes a second. Thread-safe.
class Throttle {
 public:
  /// Zero stands for no limit.
  explicit Throttle(uint64_t bytes_per_second) : rate_(static_cast<double>(bytes_per_second)) {}

  /// Waits until the bytes that passed earlier have had their time.
  void pass(uint64_t bytes) {
    if (rate_ == 0) return;
    const std::chrono::duration<double> share(static_cast<double>(bytes) / rate_);
    std::unique_lock lock(mutex_);
    const Instant turn = std::max(free_at_, SteadyClock::now());
    free_at_ = turn + std::chrono::duration_cast<SteadyClock::duration>(share);
    lock.unlock();
    std::this_thread::sleep_until(turn);
  }

 private:
  double rate_;
  std::mutex mutex_;
  Instant free_at_;
};

}  // namespace dassie::datanode
