#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "common/background.h"

namespace dassie::dfs {

/// Shows how far a copy has come, if standard error is a terminal and the copy takes a while.
class ProgressBar {
 public:
  /// `measure_total` is called only if the bar is shown, on its thread. Zero means unknown.
  explicit ProgressBar(std::function<uint64_t()> measure_total);
  ~ProgressBar();

  /// Thread-safe.
  void advance(uint64_t bytes) { done_ += bytes; }

  static std::string line(uint64_t done, uint64_t total, Duration elapsed);

 private:
  void draw();

  std::function<uint64_t()> measure_total_;
  std::optional<uint64_t> total_;
  std::atomic<uint64_t> done_ = 0;
  Instant started_ = SteadyClock::now();
  std::optional<Periodic> drawer_;
};

}  // namespace dassie::dfs
