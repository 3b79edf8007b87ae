#pragma once

#include "common/background.h"

namespace dassie {

/// Calls `step` with each number below `count`, on a pool that has no other work, and waits for
/// all. After a step has thrown, no more are started, and its exception is thrown here.
void run_all(ThreadPool& pool, size_t count, const std::function<void(size_t)>& step);

}  // namespace dassie
