// Settings on which several roles must agree.
#pragma once

#include <dassie/config.h>

#include "common/clock.h"

namespace dassie {

/// Zero for no trash. The protocol carries whole minutes.
inline std::chrono::minutes trash_interval_in(const Config& config) {
  using std::chrono::minutes;
  return std::chrono::ceil<minutes>(config.get_duration("fs.trash.interval", {}, minutes(1)));
}

inline Duration soft_lease_limit_in(const Config& config) {
  using std::chrono::seconds;
  return config.get_period("dassie.namenode.lease-soft-limit", seconds(60), seconds(1));
}

inline Duration datanode_silent_after_in(const Config& config) {
  return config.get_duration("dfs.namenode.stale.datanode.interval", std::chrono::seconds(30),
                             Duration(1));
}

}  // namespace dassie
