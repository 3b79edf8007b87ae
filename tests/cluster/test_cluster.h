#pragma once

#include <dassie/client.h>

#include "tests/cluster/run.h"

namespace dassie::test {

/// A folder to run scripts in, with a DASSIE_HOME of its own. Destruction stops what runs there.
class Sandbox {
 public:
  Sandbox();
  ~Sandbox();

  std::filesystem::path home() const { return root_.path() / "home"; }
  /// The working directory of scripts.
  std::filesystem::path work() const { return root_.path() / "work"; }

  /// A script finds the source tree in $SOURCE.
  std::unique_ptr<Script> start(const std::string& script) const;
  Outcome run(const std::string& script) const { return start(script)->wait(); }
  /// The standard output of a script that stops at its first failure, which throws.
  std::string output_of(const std::string& script) const;

 private:
  TemporaryDirectory root_;
};

struct ClusterOptions {
  int datanodes = 1;
  /// For the servers and their clients alike.
  std::map<std::string, std::string> settings;
  /// A folder elsewhere to use as the home, which may hold a cluster already.
  std::filesystem::path home;
};

/// A cluster of real processes on free ports. Its members are named "namenode", "scheduler",
/// "datanode-1", "worker-1" and so on.
class TestCluster : public Sandbox {
 public:
  explicit TestCluster(const ClusterOptions& options = {});

  Config config() const;
  /// Such as "hdfs://localhost:23456".
  std::string uri() const;
  /// As the superuser.
  Client& client() { return *client_; }
  FileSystem& fs() { return client_->path("/").fs(); }

  /// The "ip:port" under which a datanode, counted from 1, appears in block locations.
  std::string datanode_address(int number) const;
  std::filesystem::path directory_of(const std::string& member) const { return home() / member; }

  /// With SIGKILL. Returns when the process has gone.
  void kill(const std::string& member) const;
  void pause(const std::string& member) const;
  void resume(const std::string& member) const;
  /// Starts the members that are down, and returns when they serve.
  void revive() const { output_of("dassie start"); }
  void restart(const std::string& member) const;

 private:
  Process process_of(const std::string& member) const;

  std::unique_ptr<Client> client_;
};

}  // namespace dassie::test
