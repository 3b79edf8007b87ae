// Matchers for what scripts do.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>

#include "tests/cluster/test_cluster.h"

namespace dassie::test {

using testing::HasSubstr;
using testing::Not;

/// Matches an Outcome with this status, and this text somewhere on standard error.
inline auto exits(int status, const std::string& message) {
  return testing::AllOf(testing::Field("status", &Outcome::status, status),
                        testing::Field("err", &Outcome::err, HasSubstr(message)));
}

/// As exits(), if standard error holds just one line.
inline auto exits_in_one_line(int status, const std::string& message) {
  const auto lines = [](const Outcome& outcome) { return std::ranges::count(outcome.err, '\n'); };
  return testing::AllOf(exits(status, message), testing::ResultOf("lines", lines, 1));
}

/// The message of the Error that a step throws; empty if it throws none.
inline std::string error_of(const std::function<void()>& step) {
  try {
    step();
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

/// For tests that run scripts against a cluster of one datanode.
class ScriptTest : public testing::Test {
 protected:
  explicit ScriptTest(const ClusterOptions& options = {}) : cluster(options) {}

  /// The standard output of a script that must succeed.
  std::string sh(const std::string& script) const { return cluster.output_of(script); }
  Outcome run(const std::string& script) const { return cluster.run(script); }
  bool holds(const std::string& script) const { return run(script).status == 0; }
  [[nodiscard]] bool comes_to_hold(const std::string& script) const {
    return eventually([&] { return holds(script); });
  }

  TestCluster cluster;
};

}  // namespace dassie::test
