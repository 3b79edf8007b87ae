#include "common/bytes.h"
#include "tests/client/hdfs_files.h"
#include "tests/cluster/checks.h"
#include "tests/cluster/replicas.h"

namespace dassie::test {
namespace {

using testing::ContainsRegex;

ClusterOptions brisk(int datanodes, std::map<std::string, std::string> settings = {}) {
  settings["dfs.heartbeat.interval"] = "100ms";
  return {datanodes, std::move(settings)};
}

class Dfsadmin : public ScriptTest {
 protected:
  Dfsadmin() : ScriptTest(brisk(3)) {}

  bool comes_to_report(const std::string& text) const {
    return comes_to_hold(fmt::format("dassie dfsadmin -report | grep '{}'", text));
  }

  FileSystem& fs = cluster.fs();
  const std::string data = seeded_bytes(12 * kMiB);
};

TEST_F(Dfsadmin, ReportsSpaceAndDatanodes) {
  put(fs, "/file", data);
  ASSERT_TRUE(comes_to_report("^DFS Used: 37748736 (36 M)"));
  const std::string report = sh("dassie dfsadmin -report");
  EXPECT_THAT(report, HasSubstr("Missing blocks: 0\n\nLive datanodes (3):\n"));
  EXPECT_THAT(report,
              ContainsRegex("Name: " + cluster.datanode_address(3) + ".*DFS Used: 12582912"));
  EXPECT_THAT(run("dassie dfsadmin -raport"), exits_in_one_line(2, "did you mean -report?"));
}

TEST_F(Dfsadmin, SafeModeStopsChangesUntilItIsLeft) {
  EXPECT_EQ(sh("echo a | dfs -put - /a; dassie dfsadmin -safemode enter; dfs -cat /a"),
            "Safe mode is ON\na\n");
  EXPECT_THAT(run("dfs -rm /a"), exits_in_one_line(1, "-safemode leave"));
  EXPECT_EQ(run("HADOOP_USER_NAME=guest dassie dfsadmin -safemode leave").status, 1);
  const auto waiter = cluster.start("dassie dfsadmin -safemode wait && dfs -mkdir /after");
  EXPECT_EQ(sh("dassie dfsadmin -safemode leave"), "Safe mode is OFF\n");
  EXPECT_EQ(waiter->wait().status, 0);
}

TEST_F(Dfsadmin, SetsAndClearsEachQuotaByItself) {
  const std::string quotas = "; dfs -count -u /d | xargs";
  EXPECT_EQ(
      sh("dfs -mkdir /d; dassie dfsadmin -setQuota 2 /d; dassie dfsadmin -setSpaceQuota 1k /d" +
         quotas),
      "2 1 1024 1024 /d\n");
  EXPECT_THAT(run("dfs -mkdir /d/one /d/two"), exits(1, "quota"));
  EXPECT_EQ(sh("dassie dfsadmin -clrQuota /d" + quotas), "none inf 1024 1024 /d\n");
  EXPECT_EQ(sh("dassie dfsadmin -clrSpaceQuota /d" + quotas), "none inf none inf /d\n");
  EXPECT_THAT(run("dassie dfsadmin -setQuota many /d"), exits_in_one_line(2, "'many'"));
}

TEST_F(Dfsadmin, DecommissioningMovesEveryBlockAwayAndOutlastsARestart) {
  put(fs, "/single", data, {.replication = 1, .block_size = kMiB});
  put(fs, "/triple", "everywhere");
  const auto writer = fs.create("/open");
  writer->write("open");
  writer->hflush();
  sh("dassie dfsadmin -decommission datanode-1");
  cluster.restart("namenode");
  put(fs, "/new", "new");
  EXPECT_THAT(fs.locate("/new").at(0).datanodes,
              Not(testing::Contains(cluster.datanode_address(1))));
  ASSERT_TRUE(eventually([&] { return replicas_on(cluster, 1).empty(); }));
  EXPECT_THAT(sh("dassie dfsadmin -report -decommissioning"),
              HasSubstr("Decommission in progress"));
  writer->close();
  // No other datanode could take a third replica.
  EXPECT_EQ(fs.locate("/triple").at(0).datanodes.size(), 3);
  sh("dfs -setrep 2 /triple /open");
  ASSERT_TRUE(comes_to_report(": Decommissioned"));

  EXPECT_EQ(sh("dassie stop datanode-1"), "The datanode-1 has stopped.\n");
  EXPECT_TRUE(test::holds(fs, "/single", data));
  EXPECT_TRUE(is_clean(cluster));
  cluster.revive();
  sh("dfs -setrep 3 /triple; dassie dfsadmin -recommission " + cluster.datanode_address(1));
  EXPECT_TRUE(eventually([&] { return fs.locate("/triple").at(0).datanodes.size() == 3; }));
}

TEST_F(Dfsadmin, RefusesToDecommissionTheLastDatanodeOrAnUnclearOne) {
  const std::string command = "dassie dfsadmin -decommission ";
  EXPECT_THAT(run(command + "localhost"), exits_in_one_line(1, "3 datanodes are called localhost"));
  sh(command + cluster.datanode_address(1) + " " + cluster.datanode_address(2));
  EXPECT_THAT(run(command + cluster.datanode_address(3)),
              exits_in_one_line(1, "the last datanode"));
}

TEST_F(Dfsadmin, BalancingFillsANewDatanode) {
  put(fs, "/file", data, {.replication = 2, .block_size = kMiB});
  sh("dassie stop; dassie start --datanodes 4");
  ASSERT_TRUE(comes_to_report("^DFS Used: 25165824"));
  EXPECT_THAT(sh("dassie dfsadmin -balance"), Not(HasSubstr("Moved")));
  EXPECT_THAT(sh("dassie dfsadmin -balance -threshold 0"), HasSubstr("Moved"));
  for (int datanode = 1; datanode <= 4; ++datanode)
    EXPECT_EQ(replicas_on(cluster, datanode).size(), 6);
  EXPECT_TRUE(is_clean(cluster));
  EXPECT_TRUE(test::holds(fs, "/file", data));
}

TEST(Racks, EachHoldAReplicaOfEveryBlockAlsoAfterTrimmingAndBalancing) {
  TestCluster cluster(brisk(3, {{"dassie.datanode-4.rack", "/far"}}));
  FileSystem& fs = cluster.fs();
  const std::string data = seeded_bytes(6 * kMiB);
  const auto spreads = [&](const std::string& path, size_t replicas) {
    return std::ranges::all_of(fs.locate(path), [&](const BlockLocation& block) {
      return block.datanodes.size() == replicas &&
             std::ranges::count(block.datanodes, cluster.datanode_address(4)) == 1;
    });
  };
  put(fs, "/old", data, {.replication = 2, .block_size = kMiB});
  cluster.output_of("dassie stop; dassie start --datanodes 4");
  EXPECT_THAT(cluster.output_of("dassie dfsadmin -printTopology"),
              HasSubstr("Rack: /far\n   " + cluster.datanode_address(4)));
  put(fs, "/new", data, {.replication = 3, .block_size = kMiB});
  EXPECT_TRUE(spreads("/new", 3));
  fs.set_replication("/new", 2);
  EXPECT_TRUE(eventually([&] { return spreads("/old", 2) && spreads("/new", 2); }));
  cluster.output_of("dassie dfsadmin -balance -threshold 0");
  EXPECT_TRUE(spreads("/old", 2) && spreads("/new", 2));
}

}  // namespace
}  // namespace dassie::test
