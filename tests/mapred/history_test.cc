#include "mapred/scheduler/history.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/cluster/run.h"

namespace dassie::mapred {
namespace {

TEST(History, KeepsTheLatestThousandAndThoseThatRun) {
  const TemporaryDirectory folder;
  for (int number = 1; number <= 1003; ++number) {
    JobReport report;
    report.set_id(fmt::format("job_1_{:04}", number));
    report.set_state(number == 2 ? JobReport::RUNNING : JobReport::SUCCEEDED);
    test::write_file(folder.path() / (report.id() + ".report"), report.SerializeAsString());
  }
  const History history(folder.path());
  history.prune();
  const std::vector<JobReport> kept = history.load_all();
  ASSERT_EQ(kept.size(), 1001);
  EXPECT_EQ(kept[0].id(), "job_1_0002");
  EXPECT_EQ(kept[1].id(), "job_1_0004");
}

}  // namespace
}  // namespace dassie::mapred
