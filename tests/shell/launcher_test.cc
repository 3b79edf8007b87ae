#include <fmt/core.h>

#include <csignal>

#include "common/net/listener.h"
#include "tests/cluster/checks.h"

namespace dassie::test {
namespace {

TEST(MainJob, RunsAsTypedAndSurvivesARestart) {
  const Sandbox sandbox;
  const Outcome job = sandbox.run(R"sh(set -e
    for n in $(seq 150000); do echo "hello dassie w$((n % 3))"; done >words.txt
    { dassie format; dassie start --datanodes 3 --port 0; } >/dev/null
    dfs -mkdir -p /in
    dfs -D dfs.blocksize=1048576 -put words.txt /in
    dassie example wordcount /in out
    dfs -ls -C -R / | sed "s/$(id -un)/NAME/"
    dfs -stat %r /in/words.txt
    before=$(dassie status --json | grep -o 'hdfs://[^"]*')
    { dassie stop && dassie start; } >/dev/null
    dfs -cat "$before/user/$(id -un)/out/part-r-00000"
    dassie status | grep -c datanode)sh");
  EXPECT_EQ(job.out,
            "/in\n/in/words.txt\n/user\n/user/NAME\n/user/NAME/out\n/user/NAME/out/_SUCCESS\n"
            "/user/NAME/out/part-r-00000\n3\n"
            "dassie\t150000\nhello\t150000\nw0\t50000\nw1\t50000\nw2\t50000\n3\n");
  EXPECT_THAT(job, exits(0, "map 100% reduce 100%"));
  EXPECT_THAT(job.err, HasSubstr("\t\tData-local map tasks=3\n"));
}

TEST(MainJob, RunsWhereLocalhostIsNotInTheHostsFile) {
  EXPECT_EQ(Sandbox().output_of(R"sh(unshare --user --map-root-user --net --mount sh -ec '
    mount --bind /dev/null /etc/hosts; ip link set lo up
    timeout 60 dassie start >/dev/null
    echo a a | dfs -put - /in; dassie example wordcount /in /out; dfs -cat "/out/*"')sh"),
            "a\t2\n");
}

TEST(MainJob, RunsOnRolesStartedOneByOneWithNoSettings) {
  const Sandbox sandbox;
  EXPECT_THAT(sandbox.run("dassie job -list"), exits_in_one_line(1, "no cluster to run jobs on"));
  EXPECT_EQ(sandbox.output_of(R"sh(unshare --user --map-root-user --net sh -ec '
    ip link set lo up; dassie format >/dev/null
    for role in namenode datanode scheduler worker; do
      dassie $role >$role.log 2>&1 &
      timeout 60 sh -c "until grep -qs serving $role.log; do sleep 0.05; done"
    done
    echo a a | dfs -put - /in; dassie example wordcount /in /out; dfs -cat "/out/*"')sh"),
            "a\t2\n");
}

using Launcher = ScriptTest;

TEST_F(Launcher, RefusesWhatWouldDisturbARunningCluster) {
  sh("echo kept | dfs -put - /f");
  EXPECT_THAT(run("dassie start"), exits_in_one_line(1, "already running"));
  EXPECT_THAT(run("dassie namenode"), exits_in_one_line(1, "already running"));
  EXPECT_THAT(run("dassie format"), exits_in_one_line(1, "--force"));
  EXPECT_THAT(run("dassie format --force"), exits_in_one_line(1, "dassie stop"));
  EXPECT_EQ(sh("dfs -cat /f"), "kept\n");
}

TEST_F(Launcher, SaysWhatToDoWhenTheClusterIsDown) {
  sh("echo kept | dfs -put - /f; dassie stop");
  for (const char* command :
       {"dfs -cat /f /f", "dassie example wordcount /f /out", "dassie status", "dassie job -list"})
    EXPECT_THAT(run(command), exits_in_one_line(1, "dassie start")) << command;
}

TEST_F(Launcher, RefusesAPortInUseAndRemembersTheOldOne) {
  sh("echo kept | dfs -put - /f; dassie stop");
  const std::string uri = cluster.uri();
  const auto taken = net::Listener::on_loopback(0);
  EXPECT_THAT(run(fmt::format("dassie start --port {}", taken.port())),
              exits_in_one_line(1, "--port"));
  EXPECT_EQ(sh("dassie start >/dev/null; dfs -cat " + uri + "/f"), "kept\n");
}

TEST_F(Launcher, ErasesOnlyWithForce) {
  sh("echo old | dfs -put - /f; dassie stop; dassie format --force; dassie start");
  EXPECT_FALSE(holds("dfs -test -e /f"));
  EXPECT_EQ(sh("echo new | dfs -put - /f; dfs -cat /f"), "new\n");
}

TEST_F(Launcher, LeavesNoDatanodesBlocksBehind) {
  sh("dassie stop; dassie start --datanodes 2; dassie stop");
  EXPECT_THAT(run("dassie start --datanodes 1"), exits_in_one_line(1, "datanode-2"));
  EXPECT_THAT(run("rm -r $DASSIE_HOME/namenode; dassie start"),
              exits_in_one_line(1, "no file system"));
  EXPECT_THAT(run("dassie status"), exits(1, "not running"));
}

TEST_F(Launcher, StartsJustWhatIsDown) {
  const std::string namenode = sh("dassie status | grep namenode");
  cluster.kill("datanode-1");
  EXPECT_THAT(run("dassie status"), exits(1, "down"));
  cluster.revive();
  EXPECT_EQ(sh("dassie status | grep namenode"), namenode);
}

TEST_F(Launcher, NamesTheMemberThatKeepsItWaiting) {
  EXPECT_THAT(sh(R"sh(namenode=$(dassie status | awk '$1 == "namenode" { print $3 }')
    dassie stop datanode >/dev/null; kill -STOP "$namenode"
    dassie start 2>&1 | { head -1; kill -CONT "$namenode"; cat >/dev/null; })sh"),
              HasSubstr("Still waiting for the datanode-1; see "));
}

TEST_F(Launcher, StopsAPausedMember) {
  cluster.pause("namenode");
  EXPECT_EQ(sh("dassie stop"), "Dassie has stopped.\n");
  EXPECT_THAT(run("dassie status"), exits(1, "not running"));
}

TEST_F(Launcher, ListensOnLoopbackOnly) {
  EXPECT_EQ(sh(R"sh(
    for pid in $(dassie status | awk '$2 == "pid" { print $3 }'); do
      find /proc/$pid/fd -lname 'socket:*' -printf '%l\n' 2>/dev/null || true
    done | tr -dc '0-9\n' >sockets
    awk 'NR == FNR { own[$1]; next } $4 == "0A" && $10 in own { sub(/:.*/, "", $2); print $2 }' \
      sockets /proc/net/tcp* | uniq -c | xargs)sh"),
            "6 0100007F\n");
}

TEST_F(Launcher, TakesJobsOnlyWithTheSecret) {
  EXPECT_EQ(sh("stat -c %a $DASSIE_HOME/{secret,namenode,datanode-1}"), "600\n700\n700\n");
  sh("echo a | dfs -put - /in; echo guess >wrong");
  EXPECT_THAT(run("dassie example wordcount -D dassie.secret.file=wrong /in /out"),
              exits_in_one_line(1, "secret"));
  EXPECT_FALSE(holds("dfs -test -e /out"));
}

TEST_F(Launcher, ExportsSettingsThatAreEnoughForJobs) {
  EXPECT_EQ(sh(R"sh(eval "$(dassie env)"; unset DASSIE_HOME
    echo a a | dfs -put - /in; dassie example wordcount /in /out; dfs -cat '/out/*')sh"),
            "a\t2\n");
}

TEST(Foreground, StopsItsMembersWhenItIsStopped) {
  const Sandbox sandbox;
  const auto launcher = sandbox.start("echo $$ >pid; exec dassie start --port 0 --foreground");
  ASSERT_TRUE(eventually([&] { return !launcher->out().empty(); }));
  sandbox.output_of("dfs -touchz /f; kill $(<pid)");
  EXPECT_EQ(launcher->wait().status, 0);
  EXPECT_THAT(sandbox.run("dassie status"), exits(1, "not running"));
}

TEST(Dassie, SuggestsTheCommandThatWasMeant) {
  EXPECT_THAT(Sandbox().run("dassie strat"), exits_in_one_line(2, "did you mean 'start'?"));
}

}  // namespace
}  // namespace dassie::test
