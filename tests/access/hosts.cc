#include "tests/access/hosts.h"

#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>

#include "common/error.h"

namespace dassie::test {

Namespace::Namespace(const std::string& unshare)
    : script_(fmt::format("exec {} sh -c 'echo $$; exec tail --pid={} -f /dev/null'", unshare,
                          ::getpid()),
              "/", {}) {
  if (!eventually([&] { return script_.out().ends_with('\n') || !script_.err().empty(); }) ||
      !script_.err().empty()) {
    fail(ErrorKind::kIo, "cannot make a network namespace: {}", script_.err());
  }
  holder_ = std::to_string(std::stoi(script_.out()));
}

std::string Namespace::enter() const {
  return fmt::format("nsenter --target {} --user --net --preserve-credentials", holder_);
}

Switch::Switch() { link("add name switch up type bridge"); }

void Switch::link(const std::string& arguments) const {
  const Outcome outcome = Script(space_.enter() + " ip link " + arguments, "/", {}).wait();
  if (outcome.status != 0) fail(ErrorKind::kIo, "ip link {}: {}", arguments, outcome.err);
}

Host::Host(const Switch& network, const std::string& number)
    : network_(network), ip_("10.0." + number), space_(network.space().enter() + " unshare --net") {
  network.link(
      fmt::format("add name {} up type veth peer name eth0 netns {}", ip_, space_.holder()));
  reconnect();
  sh(fmt::format("ip link set lo up; ip link set eth0 up; ip address add {}/16 dev eth0", ip_));
}

std::unique_ptr<Script> Host::start(const std::string& script) const {
  return sandbox_.start(inside(script));
}

std::string Host::inside(const std::string& script) const {
  return fmt::format("exec {} bash -o pipefail -c '{}'", space_.enter(),
                     boost::replace_all_copy(script, "'", R"('\'')"));
}

}  // namespace dassie::test
