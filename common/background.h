// Threads for work that happens beside the requests.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "common/clock.h"

namespace dassie {

/// Runs a step at once, then whenever it is woken or an interval has passed. A step that throws is
/// logged, and tried again at the next turn. An interval that has been rounded down to zero counts
/// as a millisecond.
class Periodic {
 public:
  Periodic(std::string name, Duration interval, std::function<void()> step);

  /// Thread-safe. A wake during a step causes another step.
  void wake();

 private:
  std::mutex mutex_;
  std::condition_variable_any woken_;
  bool pending_ = false;
  std::jthread thread_;
};

/// Runs tasks in order of arrival on up to `most_threads` threads, each started when it is first
/// needed. Destruction waits for the running tasks and drops the rest.
class ThreadPool {
 public:
  explicit ThreadPool(size_t most_threads) : most_threads_(most_threads) {}

  /// A task must not throw.
  void post(std::function<void()> task);
  /// Blocks until at most `count` tasks are waiting or running.
  void wait_until_at_most(size_t count);

 private:
  void work(const std::stop_token& stop);

  size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable_any task_posted_;
  std::condition_variable task_finished_;
  std::deque<std::function<void()>> tasks_;
  size_t unfinished_ = 0;
  std::vector<std::jthread> threads_;
};

/// Pauses between tries: briefly at first, then twice as long each time, up to a second.
class Backoff {
 public:
  void pause();

 private:
  Duration next_{2};
};

/// The number of cores that this process may use.
unsigned core_count();

}  // namespace dassie
