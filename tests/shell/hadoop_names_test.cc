#include "tests/cluster/checks.h"

namespace dassie::test {
namespace {

class HadoopNames : public ScriptTest {
 protected:
  static std::string named(const std::string& script) {
    return "eval \"$(dassie env --as-hadoop)\"\n" + script;
  }

  std::string running() const {
    return run(R"sh(dassie status | awk '$2 == "pid" { print $1 }' | xargs)sh").out;
  }
};

TEST_F(HadoopNames, StartAndStopRoles) {
  sh(named("stop-yarn.sh"));
  EXPECT_EQ(running(), "namenode datanode-1 web\n");
  sh(named("$HADOOP_HOME/sbin/stop-dfs.sh"));
  EXPECT_THAT(run(named("hadoop-daemon.sh start datanode")),
              exits_in_one_line(1, "needs the namenode"));
  sh(named("start-mapred.sh"));
  EXPECT_EQ(running(), "scheduler worker-1\n");
  sh(named("start-dfs.sh; start-yarn.sh; hdfs --daemon stop datanode"));
  sh(named("hadoop-daemon.sh start secondarynamenode"));
  EXPECT_EQ(running(), "namenode scheduler worker-1 web\n");
  EXPECT_THAT(run("dassie stop datanode-2"),
              exits_in_one_line(2, "no role or member 'datanode-2'"));
  sh(named("start-all.sh; dassie status; stop-all.sh"));
  EXPECT_THAT(run(named("hadoop namenode -format")), exits_in_one_line(1, "already holds"));
  EXPECT_THAT(sh(named("hdfs namenode -format -force -nonInteractive")), HasSubstr("Formatted"));
}

TEST_F(HadoopNames, RunApachesSingleNodeSteps) {
  EXPECT_EQ(sh(named(R"sh(cd $HADOOP_HOME; sbin/stop-all.sh >&2; sbin/start-dfs.sh >&2
    bin/hdfs dfs -mkdir -p input; bin/hdfs dfs -put etc/hadoop/*.xml input
    bin/hadoop jar share/hadoop/mapreduce/hadoop-mapreduce-examples-3.4.2.jar grep input output 'dfs[a-z.]+'
    bin/hdfs dfs -cat output/*)sh")),
            "1\tdfs.replication\n");
}

TEST_F(HadoopNames, RunJobsAndAdminister) {
  EXPECT_EQ(sh(named(R"sh(printf 'b\na\n' | hdfs dfs -put - in
    hadoop jar share/hadoop/tools/lib/hadoop-streaming-*.jar -input in -output one -mapper cat
    mapred streaming -input one -output two -mapper 'tr ab AB'; hadoop fs -cat 'two/*' | cut -f1
    mapred job -list all | grep -c SUCCEEDED; hdfs fsck / | grep Status; hdfs dfsadmin -safemode get
    hdfs getconf -confKey dfs.blocksize; hdfs getconf -namenodes)sh")),
            "A\nB\n2\nStatus: HEALTHY\nSafe mode is OFF\n134217728\nlocalhost\n");
  EXPECT_EQ(sh(named("hdfs getconf -confKey fs.defaultFS")), cluster.uri() + '\n');
  EXPECT_THAT(run(named("hdfs getconf -confKey no.such")),
              exits_in_one_line(1, "no.such is not set"));
  EXPECT_THAT(run(named("hadoop jar my-examples.jar wordcount")),
              exits_in_one_line(1, "no file my-examples.jar"));
  EXPECT_THAT(run(named("hadoop distcp a b")), exits_in_one_line(2, "not 'distcp'"));
  EXPECT_THAT(run(named("yarn-daemon.sh start")), exits_in_one_line(2, "nodemanager"));
}

TEST(Env, NamesTheClusterOfARoleThatRunsByItselfAndKeepsThePathsOrder) {
  const Sandbox sandbox;
  const auto role = sandbox.start(
      "dassie start --port 0 namenode >&2; dassie stop >&2; rm -r $DASSIE_HOME/hadoop-conf; exec "
      "dassie namenode");
  ASSERT_TRUE(eventually([&] { return role->err().contains("is serving"); }));
  EXPECT_EQ(sandbox.output_of(R"sh(PATH=/mine:$PATH; eval "$(dassie env)"; unset DASSIE_HOME
    dfs -mkdir /a; dfs -ls -C -d /a; echo ${PATH%%:*})sh"),
            "/a\n/mine\n");
}

TEST_F(HadoopNames, HideARealHadoopOnlyWhenAsked) {
  sh("mkdir real; printf '#!/bin/sh\\necho Apache\\n' >real/hadoop; chmod +x real/hadoop");
  EXPECT_EQ(sh(R"sh(PATH=$PATH:$PWD/real; eval "$(dassie env)"; hadoop version)sh"), "Apache\n");
  EXPECT_EQ(sh("PATH=$PWD/real:$PATH; " + named("hadoop version")), sh("dassie --version"));
}

}  // namespace
}  // namespace dassie::test
