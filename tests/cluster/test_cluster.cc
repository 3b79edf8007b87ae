#include "tests/cluster/test_cluster.h"

#include <gtest/gtest.h>

#include <boost/json/parse.hpp>
#include <csignal>

#include "common/error.h"
#include "common/home.h"
#include "common/user.h"

namespace dassie::test {

Sandbox::Sandbox() { std::filesystem::create_directories(work()); }

Sandbox::~Sandbox() {
  try {
    if (testing::Test::HasFailure() || std::uncaught_exceptions() > 0)
      fmt::print("{}",
                 run("cd $DASSIE_HOME/logs && find . -type f -size +0 | xargs tail -n 15").out);
    output_of("dassie stop");
  } catch (const std::exception& error) {
    ensure(false, error.what());
  }
}

std::unique_ptr<Script> Sandbox::start(const std::string& script) const {
  return std::make_unique<Script>(script, work(), Environment{{"DASSIE_HOME", home()}});
}

std::string Sandbox::output_of(const std::string& script) const {
  const Outcome outcome = run("set -e\n" + script);
  if (outcome.status == 0) return outcome.out;
  fail(ErrorKind::kIo, "`{}` exited with {}:\n{}{}", script, outcome.status, outcome.out,
       outcome.err);
}

TestCluster::TestCluster(const ClusterOptions& options) {
  if (!options.home.empty()) std::filesystem::create_directory_symlink(options.home, home());
  Config settings;
  for (const auto& [key, value] : options.settings) settings.set(key, value);
  write_file(Home(home()).user_settings() / "core-site.xml", settings.to_xml());
  output_of(fmt::format("dassie start --port 0 --datanodes {}", options.datanodes));
  client_ = std::make_unique<Client>(config(), login_name());
}

Config TestCluster::config() const { return Home(home()).config(); }

std::string TestCluster::uri() const { return config().get(kDefaultFsKey, ""); }

std::string TestCluster::datanode_address(int number) const {
  return "127.0.0.1:" + config().get(fmt::format("dassie.datanode-{}.port", number), "");
}

void TestCluster::kill(const std::string& member) const {
  const Process process = process_of(member);
  process.signal(SIGKILL);
  if (!process.wait_until_ended(std::chrono::minutes(1)))
    fail(ErrorKind::kIo, "the {} does not end", member);
}

void TestCluster::pause(const std::string& member) const { process_of(member).signal(SIGSTOP); }
void TestCluster::resume(const std::string& member) const { process_of(member).signal(SIGCONT); }

void TestCluster::restart(const std::string& member) const {
  kill(member);
  revive();
}

Process TestCluster::process_of(const std::string& member) const {
  const boost::json::value status = boost::json::parse(run("dassie status --json").out);
  for (const boost::json::value& process : status.at("processes").as_array()) {
    if (process.at("name").as_string() == member)
      return Process(static_cast<pid_t>(process.at("pid").as_int64()));
  }
  fail(ErrorKind::kNotFound, "the {} is not running", member);
}

}  // namespace dassie::test
