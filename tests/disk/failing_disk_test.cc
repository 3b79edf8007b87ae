// Disks that fill up, die, or fail single calls.

#include "common/bytes.h"
#include "tests/client/hdfs_files.h"
#include "tests/cluster/checks.h"
#include "tests/cluster/replicas.h"
#include "tests/disk/faulty_disk.h"

namespace dassie::test {
namespace {

/// Two datanodes with the data directories "first" and "second". Only the first datanode's "first"
/// is on the faulty disk.
class FailingDisk : public testing::TestWithParam<const char*> {
 protected:
  FailingDisk() { put(fs, "/file", data, {.block_size = kMiB}); }

  ClusterOptions options() const {
    std::filesystem::create_directory(folders.path() / "first");
    std::filesystem::create_directory_symlink(disk.path(), folders.path() / "first/datanode-1");
    return {.datanodes = 2,
            .settings = {{"dfs.heartbeat.interval", "100ms"},
                         {"dassie.client.local-reads", GetParam()},
                         {"dfs.datanode.data.dir", fmt::format("[DISK]file://{0}/first, {0}/second",
                                                               folders.path().string())}}};
  }

  size_t replicas_beside_the_disk() const {
    return replicas_in(folders.path() / "second/datanode-1").size();
  }

  bool reports_failure() const {
    return cluster.run("dassie dfsadmin -report | grep 'Failed data directories'").status == 0;
  }

  ReadOptions from_first() const { return {.preferred_datanode = cluster.datanode_address(1)}; }

  FaultyDisk disk;
  TemporaryDirectory folders;
  TestCluster cluster{options()};
  FileSystem& fs = cluster.fs();
  const std::string data = seeded_bytes(6 * kMiB);
};

TEST_P(FailingDisk, ThatDiesLeavesItsDatanodeServingAndMayComeBack) {
  EXPECT_EQ(replicas_beside_the_disk(), 3);
  disk.set_faults({.is_dead = true});
  EXPECT_TRUE(holds(fs, "/file", data, from_first()));
  put(fs, "/next", "next");
  ASSERT_TRUE(eventually(
      [&] { return reports_failure() && replicas_beside_the_disk() == 6 && is_clean(cluster); }));

  cluster.restart("datanode-1");
  cluster.kill("datanode-2");
  EXPECT_TRUE(holds(fs, "/file", data));
  EXPECT_TRUE(holds(fs, "/next", "next"));

  // The disk comes back with second copies, which go with their file.
  disk.set_faults({});
  ASSERT_TRUE(eventually([&] { return !reports_failure(); }));
  EXPECT_TRUE(holds(fs, "/file", data));
  fs.remove("/file", Recursion::kNone);
  EXPECT_TRUE(eventually(
      [&] { return replicas_in(disk.path()).empty() && replicas_beside_the_disk() == 0; }));
}

TEST_P(FailingDisk, WithABadSectorHasThatReplicaReplaced) {
  const std::filesystem::path replica = replicas_in(disk.path()).at(0);
  disk.set_faults({.unreadable = replica.filename()});
  EXPECT_TRUE(holds(fs, "/file", data, from_first()));
  EXPECT_TRUE(eventually([&] {
    return cluster.run("grep 'corrupt on datanode' $DASSIE_HOME/logs/namenode.log").status == 0;
  }));
  disk.set_faults({});
  EXPECT_TRUE(eventually([&] { return is_clean(cluster); }));
}

TEST_P(FailingDisk, ThatCannotSyncAReplicaDoesNotAcknowledgeIt) {
  cluster.kill("datanode-2");
  disk.set_faults({.unsyncable = "blk_"});
  EXPECT_THAT([&] { put(fs, "/next", data, {.block_size = kMiB}); },
              fails_with(ErrorKind::kIo, "cannot sync"));
}

INSTANTIATE_TEST_SUITE_P(ReadLocally, FailingDisk, testing::Values("true", "false"));

TEST(FullDisk, IsAvoidedWhileAnotherDatanodeHasRoom) {
  FaultyDisk disk;
  disk.set_faults({.capacity = 100 * kMiB});
  const TemporaryDirectory home;
  std::filesystem::create_directory_symlink(disk.path(), home.path() / "datanode-1");
  TestCluster cluster({.datanodes = 2, .home = home.path()});
  for (const char* path : {"/one", "/two"}) {
    put(cluster.fs(), path, "text", {.replication = 1});
    EXPECT_THAT(cluster.fs().locate(path).at(0).datanodes,
                testing::ElementsAre(cluster.datanode_address(2)));
  }
}

/// The whole cluster is on the faulty disk.
class FullHome : public testing::Test {
 protected:
  bool takes(const std::string& path) {
    return error_of([&] { put(fs, path, data, {.overwrite = true, .block_size = kMiB}); }).empty();
  }

  FaultyDisk disk;
  TestCluster cluster{{.settings = {{"dfs.heartbeat.interval", "100ms"}}, .home = disk.path()}};
  FileSystem& fs = cluster.fs();
  const std::string data = seeded_bytes(4 * kMiB);
};

TEST_F(FullHome, KeepsAReserveSoThatFilesCanBeDeleted) {
  ASSERT_TRUE(takes("/old"));
  disk.set_faults({.capacity = disk.used() + 64 * kMiB + kMiB / 2});
  ASSERT_TRUE(eventually([&] { return fs.space("/").remaining < kMiB; }));
  EXPECT_THAT(cluster.run("echo new | dfs -put - /new"),
              exits_in_one_line(1, "The disks are full"));
  fs.remove("/old", Recursion::kNone);
  ASSERT_TRUE(eventually([&] { return fs.space("/").remaining > 4 * kMiB; }));
  put(fs, "/new", "new", {.block_size = kMiB});
  EXPECT_TRUE(holds(fs, "/new", "new"));
}

TEST_F(FullHome, ThatOthersFillRefusesChangesServesReadsAndRecovers) {
  ASSERT_TRUE(takes("/old"));
  const auto writer = fs.create("/open");
  writer->write("flushed");
  writer->hflush();
  disk.set_faults({.capacity = disk.used()});
  // The logs have some room left in their padding.
  writer->write(seeded_bytes(60'000));
  EXPECT_THAT([&] { writer->close(); }, fails_with(ErrorKind::kIo, "No space left on device"));
  size_t made = 0;
  const auto name_of = [](size_t number) { return fmt::format("/{:0200}", number); };
  while (error_of([&] { fs.make_directory(name_of(made), Parents::kRequire, 0755); }).empty())
    ASSERT_LT(++made, 1000);
  EXPECT_THAT(cluster.run("dfs -mkdir /new"), exits_in_one_line(1, "No space left on device"));
  EXPECT_TRUE(holds(fs, "/old", data));

  disk.set_faults({});
  ASSERT_TRUE(eventually([&] { return takes("/next"); }));
  cluster.output_of("dassie stop; dassie start");
  EXPECT_TRUE(holds(fs, "/old", data));
  EXPECT_TRUE(holds(fs, "/next", data));
  EXPECT_FALSE(fs.status("/new"));
  for (size_t number = 0; number <= made; ++number)
    EXPECT_EQ(fs.status(name_of(number)).has_value(), number < made);
  ASSERT_TRUE(eventually([&] { return fs.recover_lease("/open"); }));
  EXPECT_THAT(fs.open("/open")->read_to_end(), testing::StartsWith("flushed"));
}

TEST_F(FullHome, ANamenodeThatCannotSyncTakesNoMoreChanges) {
  ASSERT_TRUE(takes("/old"));
  disk.set_faults({.unsyncable = ".log"});
  EXPECT_THAT(cluster.run("dfs -mkdir /first"), exits_in_one_line(1, "cannot sync"));
  disk.set_faults({});
  EXPECT_THAT(cluster.run("dfs -mkdir /second"), exits_in_one_line(1, "restart"));
  EXPECT_FALSE(fs.status("/first"));
  cluster.restart("namenode");
  EXPECT_TRUE(takes("/next"));
}

}  // namespace
}  // namespace dassie::test
