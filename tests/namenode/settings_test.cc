#include "namenode/settings.h"

#include "tests/client/hdfs_files.h"

namespace dassie::namenode {
namespace {

TEST(NamenodeSettings, ReadWhatTheyShareWithClientsAsClientsDo) {
  Config config;
  config.set("fs.trash.interval", "30s");
  config.set("dfs.block.size", "2m");
  EXPECT_EQ(Settings(config).trash_minutes, 1);
  EXPECT_EQ(Settings(config).block_size, 2 << 20);
}

TEST(NamenodeSettings, LetNoLeaseLimitBeZero) {
  for (const char* key :
       {"dassie.namenode.lease-soft-limit", "dfs.namenode.lease-hard-limit-sec"}) {
    Config config;
    config.set(key, "0");
    EXPECT_THAT([&] { return Settings(config); },
                test::fails_with(ErrorKind::kInvalidArgument, key));
  }
}

}  // namespace
}  // namespace dassie::namenode
