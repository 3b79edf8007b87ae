#include <future>

#include "common/bytes.h"
#include "common/error.h"
#include "common/kv/database.h"
#include "tests/client/hdfs_files.h"
#include "tests/cluster/test_cluster.h"

namespace dassie::test {
namespace {

TEST(Restart, AfterKillingEveryServerKeepsAllThatWasAcknowledged) {
  TestCluster cluster({.datanodes = 2});
  FileSystem& fs = cluster.fs();
  const std::string large = seeded_bytes(2 * kMiB + 70'001);
  put(fs, "/closed/large", large, {.block_size = kMiB});
  put(fs, "/closed/small", "small");
  put(fs, "/deleted", "gone");
  fs.remove("/deleted", Recursion::kNone);
  fs.rename("/closed", "/renamed", Existing::kRefuse);
  fs.set_xattr("/renamed", "user.colour", "grey");
  const std::map<std::string, std::string> flushed{{"/open/small", "flushed"},
                                                   {"/open/large", large}};
  std::vector<std::unique_ptr<Writer>> writers;
  for (const auto& [path, data] : flushed) {
    writers.push_back(fs.create(path));
    writers.back()->write(data);
    writers.back()->hflush();
  }

  for (const char* member : {"namenode", "datanode-1", "datanode-2"}) cluster.kill(member);
  cluster.revive();

  EXPECT_TRUE(holds(fs, "/renamed/large", large));
  EXPECT_TRUE(holds(fs, "/renamed/small", "small"));
  EXPECT_EQ(fs.xattrs("/renamed", {}), (Xattrs{{"user.colour", "grey"}}));
  EXPECT_FALSE(fs.status("/deleted"));
  for (const auto& file : flushed) {
    EXPECT_TRUE(holds(fs, file.first, file.second));
    ASSERT_TRUE(eventually([&] { return fs.recover_lease(file.first); }));
    EXPECT_TRUE(holds(fs, file.first, file.second));
  }
}

TEST(Restart, OfTheNamenodeUnderLoadLosesAndRepeatsNoCall) {
  TestCluster cluster;
  FileSystem& fs = cluster.fs();
  fs.make_directory("/done");
  std::atomic<uint64_t> started = 0;
  std::atomic<bool> enough = false;
  // A create or rename that ran twice would throw.
  const auto work = [&] {
    while (!enough) {
      const std::string name = fmt::format("/{}", started++);
      put(fs, "/draft" + name, name);
      fs.rename("/draft" + name, "/done" + name, Existing::kRefuse);
    }
  };
  std::array<std::future<void>, 8> threads;
  for (auto& thread : threads) thread = std::async(std::launch::async, work);
  for (int round = 0; round < 5; ++round) {
    const uint64_t goal = started + 100;
    EXPECT_TRUE(eventually([&] { return started > goal; }));
    cluster.restart("namenode");
  }
  enough = true;
  for (auto& thread : threads) thread.get();

  EXPECT_EQ(fs.summarize("/draft").files, 0);
  ASSERT_EQ(fs.summarize("/done").files, started);
  for (uint64_t index = 0; index < started; ++index)
    ASSERT_TRUE(holds(fs, fmt::format("/done/{}", index), fmt::format("/{}", index)));
}

TEST(Restart, RefusesAStoreOfANewerFormatAndLeavesItAlone) {
  for (const auto& [kind, folder] :
       {std::pair{"namenode", "namenode/store"}, {"datanode", "datanode-1/index"}}) {
    const TestCluster cluster;
    cluster.output_of("dassie stop");
    const std::filesystem::path store = cluster.home() / folder;
    const kv::Format newer{kind, 1000};
    ASSERT_GT(std::filesystem::remove_all(store), 0);
    kv::Batch content;
    content.put("key", "value");
    kv::Database::create(store, newer, content);

    const Outcome outcome = cluster.run("dassie start");

    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, testing::HasSubstr(fmt::format("'{} version 1000'", kind)));
    EXPECT_EQ(kv::Database(store, newer, kMiB).get("key"), "value");
  }
}

}  // namespace
}  // namespace dassie::test
