#include <fmt/core.h>

#include <csignal>

#include "mapred/scheduler/history.h"
#include "tests/cluster/checks.h"

namespace dassie::test {
namespace {

/// Has the program `gate`, which copies its input, but in the task whose number is in the file
/// `held` waits for that file to go. It then leaves its process id in `waiting`.
class Faults : public ScriptTest {
 protected:
  Faults() : ScriptTest({.datanodes = 2, .settings = {{"dassie.worker.slots", "1"}}}) {
    write_file(cluster.work() / "gate", fmt::format(R"sh(#!/bin/sh
      cd '{}'; echo at the gate >&2
      while [ "$(cat held 2>/dev/null)" = "$mapreduce_task_partition" ]; do echo $$ >waiting; sleep 0.05; done
      exec cat)sh",
                                                    cluster.work().string()));
    sh("generate records 6000000 1 | dfs -D dfs.blocksize=1m -put - in");
  }

  static std::string gated_job(const std::string& role, const std::string& output = "out") {
    return fmt::format(
        "exec dassie streaming -file gate -{} gate -numReduceTasks 2 -input in -output {} "
        "-D mapreduce.map.speculative=false -D mapreduce.reduce.speculative=false",
        role, output);
  }

  std::unique_ptr<Script> start_held(const std::string& role, int task) const {
    auto job = cluster.start(fmt::format("echo {} >held; {}", task, gated_job(role)));
    EXPECT_TRUE(comes_to_hold("test -s waiting"));
    return job;
  }

  std::string worker_at_the_gate() const {
    return sh(R"sh(until pid=$(<waiting) && [[ $pid ]]; do :; done
      tr '\0' '\n' </proc/$pid/environ | grep ^TMPDIR | grep -o 'worker-[0-9]*' | tr -d '\n')sh");
  }

  void expect_nothing_left() const {
    EXPECT_TRUE(comes_to_hold(R"sh(! grep -qs "TMPDIR=$DASSIE_HOME" /proc/[0-9]*/environ)sh"));
    EXPECT_TRUE(comes_to_hold(R"sh([[ -z $(find $DASSIE_HOME/worker-*/scratch -mindepth 1) ]])sh"));
  }

  void expect_undisturbed_output() const {
    sh(gated_job("mapper", "calm"));
    EXPECT_EQ(sh("dfs -get out calm .; diff -r out calm; cat out/* | wc -c"), "6000000\n");
  }

  std::string last_job() const {
    return sh("dassie job -list all | awk 'END { printf \"%s\", $1 }'");
  }
};

TEST_F(Faults, AWorkerKilledDuringMapChangesNoByte) {
  const auto job = start_held("mapper", 5);
  cluster.kill(worker_at_the_gate());
  sh("rm held");
  EXPECT_THAT(job->wait(), exits(0, "Map input records=60000\n"));
  EXPECT_THAT(sh("dassie job -logs " + last_job()), HasSubstr("its worker was lost"));
  expect_undisturbed_output();
  cluster.revive();
  expect_nothing_left();
}

TEST_F(Faults, AWorkerKilledDuringReduceChangesNoByte) {
  const auto job = start_held("reducer", 0);
  cluster.kill(worker_at_the_gate());
  sh("rm held");
  const Outcome outcome = job->wait();
  EXPECT_THAT(outcome, exits(0, "Reduce output records=60000\n"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("Launched map tasks=6\n")));
  expect_undisturbed_output();
}

TEST_F(Faults, DamagedMapOutputIsMadeAgain) {
  const auto job = start_held("mapper", 5);
  const std::string file = "$DASSIE_HOME/worker-*/scratch/*/attempt*_m_000000_0";
  ASSERT_TRUE(comes_to_hold("(($(stat -c %s " + file + ") > 1000000))"));
  sh("printf '#' | dd of=$(echo " + file + ") bs=1 seek=5000 conv=notrunc; rm held");
  EXPECT_THAT(job->wait(), exits(0, "Failed map tasks=1\n"));
  expect_undisturbed_output();
}

TEST_F(Faults, AnInterruptionKillsTheJobAndLeavesNothing) {
  for (const int number : {SIGINT, SIGKILL}) {
    const auto job = start_held("reducer", 0);
    job->signal(number);
    EXPECT_EQ(job->wait().status, 128 + number);
    EXPECT_TRUE(comes_to_hold("dassie job -status " + last_job() + " | grep 'state: KILLED'"));
    EXPECT_FALSE(holds("dfs -test -e out"));
    expect_nothing_left();
    sh("rm waiting");
  }
}

TEST_F(Faults, AJobCanBeInspectedAndKilledAndIsRemembered) {
  const auto job = start_held("reducer", 0);
  const std::string id = last_job();
  EXPECT_THAT(sh("dassie job -list"), HasSubstr("RUNNING"));
  EXPECT_TRUE(comes_to_hold("dassie job -logs " + id + " attempt" + id.substr(3) +
                            "_r_000000_0 | grep 'at the gate'"));
  const std::string counter =
      "dassie job -counter " + id + " org.apache.hadoop.mapreduce.TaskCounter MAP_INPUT_RECORDS";
  EXPECT_EQ(sh(counter), "60000\n");
  EXPECT_EQ(sh("dassie job -kill " + id), "Killed job " + id + "\n");
  EXPECT_THAT(job->wait(), exits(1, "it was killed"));
  expect_nothing_left();
  sh("dassie stop; dassie start");
  EXPECT_EQ(sh(counter), "60000\n");
  EXPECT_THAT(sh("dassie job -logs " + id),
              testing::ContainsRegex("_r_000000_0 on [0-9.:]+: KILLED"));
  EXPECT_THAT(run("dassie job -status ../secret"), exits_in_one_line(1, "there is no job"));
}

TEST_F(Faults, ARestartedSchedulerChangesNoByte) {
  const auto job = start_held("reducer", 0);
  const std::string first = last_job();
  cluster.restart("scheduler");
  sh("rm held");
  EXPECT_THAT(job->wait(), exits(0, "The scheduler has restarted, so " + first + " runs again"));
  EXPECT_THAT(sh("dassie job -status " + first), HasSubstr("the scheduler stopped"));
  expect_nothing_left();
  expect_undisturbed_output();
}

TEST_F(Faults, ASchedulerThatStaysAwayFailsTheJobWhichCanRunAgain) {
  const auto job = cluster.start("echo 0 >held; " + gated_job("mapper") +
                                 " -D dassie.client.scheduler-patience=0");
  ASSERT_TRUE(comes_to_hold("test -s waiting"));
  cluster.kill("scheduler");
  EXPECT_THAT(job->wait(), exits(1, "the scheduler is not answering"));
  cluster.revive();
  EXPECT_TRUE(comes_to_hold("! dfs -test -e out"));
  expect_nothing_left();
  EXPECT_THAT(run("rm held; " + gated_job("mapper")), exits(0, "completed successfully"));
}

TEST_F(Faults, ACommitThatLacksOnlyItsLastStepIsFinishedAfterARestart) {
  sh(gated_job("mapper"));
  const std::string id = last_job();
  cluster.kill("scheduler");
  const mapred::History history(cluster.directory_of("scheduler") / "jobs");
  mapred::JobReport report = history.load(id, /*with_attempts=*/false);
  report.set_state(mapred::JobReport::RUNNING);
  report.set_is_committed(true);
  history.store(report);
  sh("dfs -rm out/_SUCCESS; dfs -mkdir -p out/_temporary/" + id);
  cluster.revive();
  EXPECT_THAT(sh("dassie job -status " + id), HasSubstr("SUCCEEDED"));
  expect_undisturbed_output();
}

TEST_F(Faults, TasksThatStartWhileTheNamenodeIsAwayWaitForIt) {
  cluster.kill("worker-1");
  cluster.kill("worker-2");
  const auto job = cluster.start(gated_job("mapper") + " -D mapreduce.map.maxattempts=1");
  ASSERT_TRUE(comes_to_hold("dassie job -list | grep RUNNING"));
  cluster.kill("namenode");
  const auto worker = cluster.start("exec dassie worker");
  ASSERT_TRUE(comes_to_hold(R"sh(grep -qs "TMPDIR=$DASSIE_HOME" /proc/[0-9]*/environ)sh"));
  cluster.revive();
  EXPECT_THAT(job->wait(), exits(0, "Launched map tasks=6\n"));
  expect_undisturbed_output();
}

TEST_F(Faults, ANamenodeRestartedDuringReduceChangesNoByte) {
  const auto job = start_held("reducer", 0);
  cluster.kill("namenode");
  sh("rm held");
  cluster.revive();
  EXPECT_THAT(job->wait(), exits(0, "Launched reduce tasks=2\n"));
  expect_undisturbed_output();
}

TEST_F(Faults, AJobWithoutWorkersSaysSoAndWaits) {
  cluster.kill("worker-1");
  cluster.kill("worker-2");
  const auto job = cluster.start("dassie example wordcount in out");
  EXPECT_TRUE(eventually([&] { return job->err().contains("no worker is running"); }));
  cluster.revive();
  EXPECT_EQ(job->wait().status, 0);
}

TEST_F(Faults, AFailureSaysWhereAndHowAndWhatWasPrinted) {
  for (const auto& [line, cause] : {std::pair{"throw", "as told"},
                                    {"crash", "the task's process was ended by signal 11"},
                                    {"exit", "the task's process exited with status 3"},
                                    {"hang", "the task has made no progress"}}) {
    const Outcome job = run(fmt::format(R"sh(printf 'fine\n{}\n' | dfs -put -f - lines
      features mischief -D mapreduce.task.timeout={} -D mapreduce.map.maxattempts=2 lines out)sh",
                                        line, line[0] == 'h' ? 2000 : 0));
    EXPECT_THAT(job, exits(1, "map task 0 failed 2 times: in hdfs://"));
    EXPECT_THAT(job.err, HasSubstr(fmt::format("/lines, at byte 5: {}", cause)));
    EXPECT_THAT(job.err, HasSubstr(fmt::format("\n  looking at fine\n  looking at {}\n", line)));
  }
  expect_nothing_left();
  EXPECT_THAT(run("echo flaky | dfs -put -f - lines; features mischief lines out"),
              exits(0, "Failed map tasks=1\n"));
  EXPECT_EQ(sh("dfs -cat 'out/*'"), "flaky\n");
}

TEST_F(Faults, AStragglerIsOvertaken) {
  EXPECT_THAT(
      run(R"sh(echo 'case $mapreduce_task_attempt_id in *_m_000002_0) sleep 600;; esac; cat' >slow
    dassie streaming -file slow -mapper slow -numReduceTasks 2 -input in -output out)sh"),
      exits(0, "Map input records=60000\n"));
  expect_nothing_left();
  expect_undisturbed_output();
}

TEST_F(Faults, AJobWhoseOutputWasRemovedLeavesItsSuccessorsAlone) {
  const auto job = start_held("reducer", 0);
  ASSERT_TRUE(
      comes_to_hold("dassie job -logs " + last_job() + " | grep '_r_000001_0 .* SUCCEEDED'"));
  sh("dfs -rm -r out; dassie streaming -numReduceTasks 2 -input in -output out; rm held");
  EXPECT_EQ(job->wait().status, 1);
  expect_undisturbed_output();
}

TEST_F(Faults, ARestartOfTheClusterEvenInACommitChangesNoByte) {
  const auto job = start_held("reducer", 0);
  // As a commit does, one part at a time.
  sh("dfs -touchz out/part-00001; dassie stop; test ! -e $DASSIE_HOME/worker-1/scratch; dassie "
     "start");
  sh("rm held");
  EXPECT_THAT(job->wait(), exits(0, "runs again"));
  expect_nothing_left();
  expect_undisturbed_output();
}

}  // namespace
}  // namespace dassie::test
