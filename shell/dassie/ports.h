#pragma once

#include <vector>

#include "common/net/listener.h"

namespace dassie::shell {

/// Chooses free ports. It holds those that it hands out, so that none is chosen twice.
class Ports {
 public:
  explicit Ports(net::ListenOptions options) : options_(std::move(options)) {}

  bool try_take(uint16_t port);
  /// Takes any port if this one is zero or in use.
  uint16_t take_preferring(uint16_t port);

 private:
  void take_run();

  net::ListenOptions options_;
  int tried_runs_ = 0;
  std::vector<uint16_t> spare_;
  std::vector<net::Listener> held_;
};

}  // namespace dassie::shell
