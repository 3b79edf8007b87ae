// Replicas that are damaged, lost, too few or too many.
#include <fcntl.h>

#include "common/bytes.h"
#include "common/error.h"
#include "tests/client/hdfs_files.h"
#include "tests/cluster/replicas.h"
#include "tests/cluster/test_cluster.h"

namespace dassie::test {
namespace {

namespace stdfs = std::filesystem;

/// The file of a datanode's one large replica; empty if it has none.
stdfs::path replica_on(const TestCluster& cluster, int datanode) {
  const auto replicas = replicas_on(cluster, datanode);
  return replicas.empty() ? stdfs::path() : replicas.front();
}

bool is_whole_on(const TestCluster& cluster, int datanode, const std::string& data) {
  try {
    return read_file(replica_on(cluster, datanode)) == data;
  } catch (const Error&) {
    return false;
  }
}

bool finds_corrupt(const TestCluster& cluster, int datanode) {
  return read_file(cluster.home() / "logs/namenode.log")
      .contains(fmt::format("is corrupt on datanode {}", cluster.datanode_address(datanode)));
}

/// The parameter says whether replicas are read from their files, or over TCP.
class DamagedReplica : public testing::TestWithParam<const char*> {
 protected:
  DamagedReplica() { put(fs, "/file", data); }

  void expect_read_and_repair() {
    EXPECT_TRUE(holds(fs, "/file", data, {.preferred_datanode = cluster.datanode_address(1)}));
    EXPECT_TRUE(
        eventually([&] { return is_whole_on(cluster, 1, data); }, std::chrono::seconds(20)));
  }

  TestCluster cluster{{.datanodes = 2, .settings = {{"dassie.client.local-reads", GetParam()}}}};
  FileSystem& fs = cluster.fs();
  const std::string data = seeded_bytes(2 * kMiB + 100);
};

TEST_P(DamagedReplica, WithAFlippedByteIsPassedOverAndReplaced) {
  flip_byte(replica_on(cluster, 1), kMiB + 5);
  expect_read_and_repair();
}

TEST_P(DamagedReplica, ThatIsCutShortIsPassedOverAndReplaced) {
  stdfs::resize_file(replica_on(cluster, 1), kMiB);
  expect_read_and_repair();
}

TEST_P(DamagedReplica, WhoseFileIsGoneIsPassedOverAndReplaced) {
  stdfs::remove(replica_on(cluster, 1));
  expect_read_and_repair();
}

TEST_P(DamagedReplica, ThatCannotBeReadIsPassedOverAndReplaced) {
  const stdfs::path replica = replica_on(cluster, 1);
  stdfs::remove(replica);
  stdfs::create_directory(replica);  // It opens, and each read fails, as on a bad disk.
  expect_read_and_repair();
}

TEST_P(DamagedReplica, ThatCannotBeOpenedIsPassedOverAndReplaced) {
  const stdfs::path replica = replica_on(cluster, 1);
  stdfs::remove(replica);
  stdfs::create_symlink(replica, replica);
  expect_read_and_repair();
}

TEST_P(DamagedReplica, ThatIsTheLastCountsAgainIfItRecovers) {
  for (const int datanode : {1, 2}) flip_byte(replica_on(cluster, datanode), 5);
  EXPECT_NE(cluster.run("dfs -cat /file").status, 0);
  ASSERT_TRUE(eventually([&] { return finds_corrupt(cluster, 1) && finds_corrupt(cluster, 2); }));

  flip_byte(replica_on(cluster, 2), 5);
  cluster.restart("datanode-2");
  EXPECT_TRUE(eventually([&] { return is_whole_on(cluster, 1, data) && is_clean(cluster); }));
}

TEST_P(DamagedReplica, IsKeptIfTheOtherIsDamagedWhereNobodyHasRead) {
  flip_byte(replica_on(cluster, 1), 5);
  flip_byte(replica_on(cluster, 2), 2 * kMiB + 5);
  std::string start(1000, '\0');
  fs.open("/file", {.preferred_datanode = cluster.datanode_address(1)})->read_at(0, start);

  ASSERT_TRUE(eventually([&] { return finds_corrupt(cluster, 1) && finds_corrupt(cluster, 2); }));
  EXPECT_TRUE(holds(fs, "/file", data));
}

TEST_P(DamagedReplica, OnEveryDatanodeFailsTheReadAndIsKept) {
  for (const int datanode : {1, 2}) flip_byte(replica_on(cluster, datanode), kMiB + 5);

  EXPECT_THAT([&] { fs.open("/file")->read_to_end(); }, fails_with(ErrorKind::kChecksum, "/file"));

  cluster.restart("namenode");
  EXPECT_TRUE(holds(fs, "/file", data.substr(kMiB + 512), {.offset = kMiB + 512}));
}

INSTANTIATE_TEST_SUITE_P(ReadLocally, DamagedReplica, testing::Values("true", "false"));

TEST(Replicas, FollowTheFilesReplication) {
  TestCluster cluster({.datanodes = 3});
  FileSystem& fs = cluster.fs();
  const std::string data = seeded_bytes(kMiB);
  const auto comes_to_have = [&](int copies) {
    return eventually([&] {
      const auto is_whole = [&](int datanode) { return is_whole_on(cluster, datanode, data); };
      return std::ranges::count_if(std::array{1, 2, 3}, is_whole) == copies;
    });
  };
  put(fs, "/file", data, {.replication = 1});
  fs.set_replication("/file", 3);
  EXPECT_TRUE(comes_to_have(3));
  fs.set_replication("/file", 1);
  EXPECT_TRUE(comes_to_have(1));
  EXPECT_TRUE(holds(fs, "/file", data));
  fs.remove("/file", Recursion::kNone);
  EXPECT_TRUE(comes_to_have(0));
}

TEST(Replicas, ThatAreSurplusGoOnlyIfAnIntactOneStays) {
  for (const int damaged : {1, 2}) {
    TestCluster cluster({.datanodes = 2});
    const std::string data = seeded_bytes(kMiB);
    put(cluster.fs(), "/file", data);
    flip_byte(replica_on(cluster, damaged), 5);

    cluster.fs().set_replication("/file", 1);

    ASSERT_TRUE(eventually([&] { return cluster.fs().space("/").used == kMiB; }));
    EXPECT_TRUE(holds(cluster.fs(), "/file", data));
  }
}

TEST(Replicas, ThatWereSurplusStayIfTheOthersHaveGoneSince) {
  TestCluster cluster({.datanodes = 2});
  FileSystem& fs = cluster.fs();
  const std::string data = seeded_bytes(kMiB);
  const auto is_only_on = [&](int datanode) {
    return fs.locate("/file").at(0).datanodes == std::vector{cluster.datanode_address(datanode)};
  };
  put(fs, "/file", data);
  cluster.kill("datanode-1");
  fs.set_replication("/file", 1);
  ASSERT_TRUE(eventually([&] { return is_only_on(2); }));

  cluster.kill("datanode-2");
  const auto rescuer = cluster.start("exec dassie datanode --number 1");
  ASSERT_TRUE(eventually([&] {
    return std::ranges::contains(fs.locate("/file").at(0).datanodes, cluster.datanode_address(1));
  }));
  EXPECT_TRUE(holds(fs, "/file", data));
}

TEST(Replicas, OfADatanodeWithANewDiskAreMadeAgainAtOnce) {
  TestCluster cluster({.datanodes = 2});
  const std::string data = seeded_bytes(kMiB);
  put(cluster.fs(), "/file", data);

  cluster.kill("datanode-1");
  stdfs::remove_all(cluster.directory_of("datanode-1"));
  cluster.revive();

  ASSERT_TRUE(eventually([&] { return is_whole_on(cluster, 1, data); }, std::chrono::seconds(20)));
  cluster.restart("namenode");
  put(cluster.fs(), "/next", "next", {.replication = 3});
  EXPECT_THAT(
      cluster.fs().locate("/next").at(0).datanodes,
      testing::UnorderedElementsAre(cluster.datanode_address(1), cluster.datanode_address(2)));
}

TEST(Replicas, OfADeadDatanodeAreMadeAgainElsewhere) {
  TestCluster cluster(
      {.datanodes = 3, .settings = {{"dassie.namenode.datanode-dead-after", "3s"}}});
  FileSystem& fs = cluster.fs();
  const std::string data = seeded_bytes(6 * kMiB + 1);
  put(fs, "/file", data, {.replication = 2, .block_size = kMiB});

  cluster.kill("datanode-1");
  const auto is_on_the_others = [&](const BlockLocation& block) {
    return block.datanodes.size() == 2 &&
           std::ranges::count(block.datanodes, cluster.datanode_address(1)) == 0;
  };
  ASSERT_TRUE(
      eventually([&] { return std::ranges::all_of(fs.locate("/file"), is_on_the_others); }));

  cluster.kill("datanode-2");
  EXPECT_TRUE(holds(fs, "/file", data));
}

/// Waits for no heartbeat or scan for long.
std::map<std::string, std::string> eager_scanner() {
  return {{"dfs.heartbeat.interval", "100ms"},
          {"dfs.datanode.scan.period.hours", "100ms"},
          {"dfs.block.scanner.volume.bytes.per.second", "1g"}};
}

TEST(Scanner, FindsRotThatNobodyReads) {
  TestCluster cluster({.datanodes = 2, .settings = eager_scanner()});
  const std::string data = seeded_bytes(kMiB);
  put(cluster.fs(), "/file", data);
  flip_byte(replica_on(cluster, 2), kMiB - 1);
  EXPECT_TRUE(eventually([&] { return is_whole_on(cluster, 2, data); }));
}

TEST(Scanner, AndReportsGoPastRotInTheIndexWhereSmallReplicasAre) {
  TestCluster cluster({.datanodes = 2, .settings = eager_scanner()});
  constexpr uint64_t kFiles = 200;  // Enough for RocksDB to write a table.
  const auto content = [](uint64_t number) { return seeded_bytes(60'000, number); };
  for (uint64_t number = 0; number < kFiles; ++number)
    put(cluster.fs(), fmt::format("/{}", number), content(number));
  ASSERT_TRUE(eventually(
      [&] { return cluster.run("ls $DASSIE_HOME/datanode-1/index/*.sst").status == 0; }));
  cluster.kill("datanode-1");
  for (const stdfs::path& path :
       stdfs::directory_iterator(cluster.directory_of("datanode-1") / "index")) {
    if (path.extension() == ".sst") flip_byte(path, stdfs::file_size(path) / 2);
  }
  cluster.revive();
  ASSERT_TRUE(eventually(
      [&] { return cluster.run("grep 'has lost' $DASSIE_HOME/logs/namenode.log").status == 0; }));
  ASSERT_TRUE(eventually([&] { return is_clean(cluster); }));
  cluster.kill("datanode-2");
  for (uint64_t number = 0; number < kFiles; ++number)
    ASSERT_TRUE(holds(cluster.fs(), fmt::format("/{}", number), content(number)));
}

TEST(Replicas, AreMadeAgainForTheBlocksWithFewestFirst) {
  // At this rate each datanode sends one copy, and then no other while the test lasts.
  TestCluster cluster({.datanodes = 4,
                       .settings = {{"dfs.datanode.balance.bandwidthPerSec", "1"},
                                    {"dassie.namenode.datanode-dead-after", "3s"}}});
  FileSystem& fs = cluster.fs();
  for (int number = 0; number < 40; ++number)
    put(fs, fmt::format("/three/{}", number), seeded_bytes(1000), {.replication = 3});
  for (int number = 0; number < 60; ++number)
    put(fs, fmt::format("/two/{}", number), seeded_bytes(1000), {.replication = 2});
  const auto on_the_others = [&](const std::string& directory) {
    size_t count = 0;
    fs.list(directory, Locations::kInclude, [&](const FileStatus& file) {
      const std::vector<std::string>& nodes = file.blocks.at(0).datanodes;
      count += nodes.size() - std::ranges::count(nodes, cluster.datanode_address(1));
    });
    return count;
  };
  const size_t twos = on_the_others("/two");
  const size_t threes = on_the_others("/three");
  cluster.kill("datanode-1");
  ASSERT_TRUE(eventually([&] { return on_the_others("/two") > twos; }));
  EXPECT_EQ(on_the_others("/three"), threes);
  EXPECT_LE(on_the_others("/two"), twos + 3);
}

}  // namespace
}  // namespace dassie::test
