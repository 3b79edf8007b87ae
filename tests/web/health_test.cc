#include "tests/web/web_test.h"

namespace dassie::test {
namespace {

class WebHealth : public WebTest {
 protected:
  WebHealth()
      : WebTest({.datanodes = 2,
                 .settings = {{"dfs.heartbeat.interval", "100ms"},
                              {"dfs.namenode.stale.datanode.interval", "2s"},
                              {"dassie.namenode.datanode-dead-after", "3s"}}}) {}
};

TEST_F(WebHealth, FollowsTheLossOfDatanodes) {
  sh("echo data | dfs -put - /f");
  EXPECT_EQ(sh("call $WEB/health"), "{\"status\":\"healthy\",\"problems\":[]}\n 200");
  cluster.kill("datanode-2");
  const std::string lost = "datanode " + cluster.datanode_address(2) + " is dead";
  ASSERT_TRUE(comes_to_print("call $WEB/health", lost));
  EXPECT_THAT(sh("call $WEB/health"), AllOf(HasSubstr("degraded"), EndsWith("200")));
  EXPECT_THAT(sh("call $WEB"), HasSubstr(lost));

  cluster.kill("datanode-1");
  ASSERT_TRUE(comes_to_print("call $WEB/metrics", "\ndassie_blocks_missing 1\n"));
  EXPECT_THAT(sh("call $WEB/health"), AllOf(HasSubstr("no datanode is up"), EndsWith("503")));
  cluster.revive();
  EXPECT_TRUE(comes_to_print("call $WEB/health", "healthy"));
}

TEST_F(WebHealth, DoesNotMissADecommissionedDatanode) {
  sh("dassie dfsadmin -decommission " + cluster.datanode_address(2));
  cluster.kill("datanode-2");
  ASSERT_TRUE(comes_to_print("dassie dfsadmin -report", "Dead datanodes"));
  EXPECT_THAT(sh("call $WEB/health"), HasSubstr("healthy"));
}

TEST_F(WebHealth, AnswersWhileOtherRolesAreDownOrStuck) {
  cluster.kill("worker-1");
  cluster.kill("worker-2");
  EXPECT_TRUE(comes_to_print("call $WEB/health", "no worker is up"));
  cluster.kill("scheduler");
  cluster.pause("namenode");
  EXPECT_THAT(sh("call $WEB/health"), AllOf(HasSubstr("the namenode is not answering"),
                                            HasSubstr("the scheduler is not"), EndsWith("503")));
  cluster.kill("namenode");
  EXPECT_THAT(sh("call $WEB/metrics"),
              AllOf(HasSubstr("dassie_up{role=\"namenode\"} 0\n"), EndsWith("200")));
  EXPECT_THAT(sh("call $API?op=LISTSTATUS"), AllOf(HasSubstr("RemoteException"), EndsWith("503")));
  EXPECT_THAT(sh("call $WEB/files"), AllOf(HasSubstr("dassie start"), EndsWith("503")));
}

}  // namespace
}  // namespace dassie::test
