#include "datanode/settings.h"

#include "tests/client/hdfs_files.h"

namespace dassie::datanode {
namespace {

TEST(DatanodeSettings, LetNoPeriodBeZero) {
  Config config;
  config.set("dfs.datanode.scan.period.hours", "0");
  EXPECT_EQ(Settings(config, "/datanode-1").scan_period, std::chrono::hours(504));
  config.set("dfs.heartbeat.interval", "0");
  EXPECT_THAT([&] { return Settings(config, "/datanode-1"); },
              test::fails_with(ErrorKind::kInvalidArgument, "dfs.heartbeat.interval"));
}

}  // namespace
}  // namespace dassie::datanode
