#include "shell/dassie/ports.h"

#include <unistd.h>

#include "common/error.h"

namespace dassie::shell {
namespace {

/// Below the ports that Linux gives to outgoing connections, so that a port which is free now is
/// likely to be free at the next start.
constexpr uint16_t kFirstChosenPort = 20'000;
constexpr int kPortsPerRun = 8;
/// A prime, so that any stride visits all.
constexpr int kRuns = 1583;
constexpr int kRunStride = 601;

}  // namespace

bool Ports::try_take(uint16_t port) {
  try {
    held_.push_back(net::Listener::on(options_, port));
    return true;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kAlreadyExists) throw;
    return false;
  }
}

uint16_t Ports::take_preferring(uint16_t port) {
  if (port != 0 && try_take(port)) return port;
  while (spare_.empty()) take_run();
  port = spare_.back();
  spare_.pop_back();
  return port;
}

// Ports are free for a moment before their members bind them, and while a member is down. So
// clusters that start at once begin at different runs, and a run that is in use in part is left.
void Ports::take_run() {
  if (tried_runs_ == kRuns) fail(ErrorKind::kIo, "no ports are free from {} up", kFirstChosenPort);
  const int first =
      kFirstChosenPort + (::getpid() + kRunStride * tried_runs_++) % kRuns * kPortsPerRun;
  const size_t held_before = held_.size();
  for (int port = first + kPortsPerRun - 1; port >= first; --port) {
    if (!try_take(port)) {
      while (held_.size() > held_before) held_.pop_back();
      spare_.clear();
      return;
    }
    spare_.push_back(port);
  }
}

}  // namespace dassie::shell
