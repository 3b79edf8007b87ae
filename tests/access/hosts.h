// Machines for a test: network namespaces on a switch, which reach nothing else. They have no names
// and need no privileges, and they end with the test's process at the latest.
#pragma once

#include "tests/cluster/test_cluster.h"

namespace dassie::test {

/// A process that keeps a network namespace alive.
class Namespace {
 public:
  /// `unshare` is the start of a command line that makes it.
  explicit Namespace(const std::string& unshare);

  const std::string& holder() const { return holder_; }
  /// The start of a command line that runs inside.
  std::string enter() const;

 private:
  Script script_;
  std::string holder_;
};

class Switch {
 public:
  Switch();

  const Namespace& space() const { return space_; }
  /// Runs `ip link` on the switch.
  void link(const std::string& arguments) const;

 private:
  Namespace space_{"unshare --user --map-root-user --net"};
};

/// A sandbox with the address 10.0.NUMBER/16.
class Host {
 public:
  Host(const Switch& network, const std::string& number);

  const std::string& ip() const { return ip_; }
  std::filesystem::path home() const { return sandbox_.home(); }
  std::filesystem::path work() const { return sandbox_.work(); }

  std::unique_ptr<Script> start(const std::string& script) const;
  Outcome run(const std::string& script) const { return start(script)->wait(); }
  /// The standard output of a script that must succeed.
  std::string sh(const std::string& script) const {
    return sandbox_.output_of(inside("set -e\n" + script));
  }

  /// Drops its packets without a sign to either side, and stops doing so.
  void cut_off() const { network_.link("set " + ip_ + " nomaster"); }
  void reconnect() const { network_.link("set " + ip_ + " master switch"); }

 private:
  std::string inside(const std::string& script) const;

  const Switch& network_;
  std::string ip_;
  Namespace space_;
  Sandbox sandbox_;
};

}  // namespace dassie::test
