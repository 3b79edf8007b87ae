#include "tests/cluster/checks.h"

namespace dassie::test {
namespace {

using AuditLog = ScriptTest;

TEST_F(AuditLog, HasALineForEachChangeAndEachRefusal) {
  sh(R"sh(dfs -mkdir /a; dfs -ls /a; dfs -chmod 700 /a; dfs -chown ada /a; dfs -mv /a $'/b\n\tcmd=forged'
    HADOOP_USER_NAME=bob dfs -mkdir /c || true)sh");
  EXPECT_FALSE(cluster.fs().remove("/nothing", Recursion::kNone));
  EXPECT_EQ(
      sh(R"sh(cut -f 2- $DASSIE_HOME/logs/audit.log | tr '\t' ' ' | sed "s/=$(whoami) /=me /")sh"),
      R"(allowed=true ugi=me ip=/127.0.0.1 cmd=mkdirs src=/a dst=null perm=null
allowed=true ugi=me ip=/127.0.0.1 cmd=setPermission src=/a dst=null perm=700
allowed=true ugi=me ip=/127.0.0.1 cmd=setOwner src=/a dst=null perm=ada:
allowed=true ugi=me ip=/127.0.0.1 cmd=rename2 src=/a dst=/b\x0a\x09cmd=forged perm=null
allowed=false ugi=bob ip=/127.0.0.1 cmd=mkdirs src=/c dst=null perm=null
)");
}

std::string logs_with(const std::map<std::string, std::string>& settings) {
  return TestCluster({.settings = settings})
      .output_of("dfs -mkdir /a; cat $DASSIE_HOME/logs/*.log");
}

TEST(Logs, FollowTheirSettings) {
  EXPECT_THAT(logs_with({}), testing::AllOf(HasSubstr("[info]"), Not(HasSubstr("[debug]"))));
  EXPECT_THAT(logs_with({{"dassie.log.level", "DEBUG"}}), HasSubstr("[debug] mkdirs from"));
  EXPECT_THAT(logs_with({{"dassie.log.level", "warn"}, {"dassie.namenode.audit", "false"}}),
              testing::AllOf(Not(HasSubstr("[info]")), Not(HasSubstr("mkdirs"))));
  EXPECT_THAT(error_of([] { logs_with({{"dassie.log.level", "loud"}}); }), HasSubstr("is 'loud'"));
}

}  // namespace
}  // namespace dassie::test
