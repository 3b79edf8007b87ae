#pragma once

#include <chrono>
#include <cstdint>

namespace dassie {

using Duration = std::chrono::milliseconds;
using SteadyClock = std::chrono::steady_clock;
using Instant = SteadyClock::time_point;

/// Milliseconds since 1970: the unit of every time in HDFS.
inline int64_t wall_time_ms() {
  return std::chrono::duration_cast<Duration>(std::chrono::system_clock::now().time_since_epoch())
      .count();
}

}  // namespace dassie
