#pragma once

#include <functional>
#include <thread>

namespace dassie {

/// While it exists, SIGINT, SIGTERM and SIGHUP end the process only after a clean-up, which runs
/// beside the other threads. A second signal does not wait for it. One may exist at a time.
class OnInterruption {
 public:
  explicit OnInterruption(std::function<void()> clean_up);
  ~OnInterruption();

 private:
  std::thread watcher_;
};

}  // namespace dassie
