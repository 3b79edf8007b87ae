#include "common/parallel.h"

#include <gtest/gtest.h>

#include <atomic>

namespace dassie::test {
namespace {

TEST(RunAll, TakesEachStepOnce) {
  ThreadPool pool(4);
  std::vector<int> calls(500);
  run_all(pool, calls.size(), [&](size_t number) { ++calls[number]; });
  EXPECT_EQ(calls, std::vector(500, 1));
}

TEST(RunAll, StartsNoMoreStepsAfterAFailure) {
  ThreadPool pool(4);
  std::atomic<int> calls = 0;
  const auto fail = [&](size_t /*number*/) {
    ++calls;
    throw std::range_error("as told");
  };
  EXPECT_THROW(run_all(pool, 500, fail), std::range_error);
  EXPECT_LE(calls, 5);
}

}  // namespace
}  // namespace dassie::test
