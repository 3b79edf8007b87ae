#include "common/parallel.h"

#include <atomic>
#include <exception>

namespace dassie {

void run_all(ThreadPool& pool, size_t count, const std::function<void(size_t)>& step) {
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  const auto guarded = [&](const auto& action) {
    try {
      if (!has_failed) action();
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  };
  guarded([&] {
    for (size_t number = 1; number < count; ++number)
      pool.post([&, number] { guarded([&] { step(number); }); });
    if (count > 0) step(0);
  });
  pool.wait_until_at_most(0);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace dassie
