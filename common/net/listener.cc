#include "common/net/listener.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/background.h"
#include "common/error.h"
#include "common/log.h"
#include "common/net/kernel.h"

namespace dassie::net {

ListenOptions ListenOptions::from(const Config& config) {
  constexpr int64_t kHighestLimit = 1'000'000;
  const std::string text = config.get(kListenKey, kLoopback);
  const auto address = parse_ip(text == "localhost" ? kLoopback : text);
  if (!address) {
    fail(ErrorKind::kInvalidArgument,
         "cannot listen on '{}'; name an IPv4 address of this machine, or 0.0.0.0 for all", text);
  }
  ListenOptions options{*address, Gate(config.get(kTrustKey, ""))};
  if (!is_loopback(*address) && !options.gate.trusts_anyone()) {
    fail(ErrorKind::kInvalidArgument,
         "listening on {} needs --trust CIDR (or {}): the hosts whose users may act under any name",
         text, kTrustKey);
  }
  options.most_connections = config.get_integer(
      kMostConnectionsKey, static_cast<int64_t>(options.most_connections), 1, kHighestLimit);
  return options;
}

template <class Address>
Listener::Listener(int family, const Address& address, std::string_view description)
    : descriptor_(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  if (descriptor_.get() < 0) fail_errno("cannot listen on {}", description);
  // A restarted server takes its port back while the old connections linger.
  const int on = 1;
  ::setsockopt(descriptor_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (::bind(descriptor_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      ::listen(descriptor_.get(), SOMAXCONN) == 0) {
    return;
  }
  if (errno == EADDRINUSE) fail(ErrorKind::kAlreadyExists, "{} is in use", description);
  fail_errno("cannot listen on {}", description);
}

Listener Listener::on(const ListenOptions& options, uint16_t port) {
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = options.address};
  Listener listener(AF_INET, address, fmt::format("port {} of {}", port, ip_text(options.address)));
  listener.options_ = options;
  return listener;
}

Listener Listener::on_local_name(std::string_view name) {
  return {AF_UNIX, local_address(name), fmt::format("the Unix socket @{}", name)};
}

Socket Listener::accept() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  Descriptor accepted(static_cast<int>(TEMP_FAILURE_RETRY(
      ::accept4(descriptor_.get(), reinterpret_cast<sockaddr*>(&address), &size, SOCK_CLOEXEC))));
  if (!accepted) fail_errno("cannot accept a connection");
  if (address.sin_family != AF_INET) return {std::move(accepted), "a local client"};
  return {std::move(accepted),
          Endpoint{ip_text(address.sin_addr), ntohs(address.sin_port)}.to_string()};
}

void Listener::accept_forever(const std::function<void(Socket)>& admit) const {
  for (Backoff backoff;;) {
    try {
      admit(accept());
      backoff = {};
    } catch (const std::exception& error) {
      if (kind_of(error) == ErrorKind::kUnreachable) continue;  // The peer has gone.
      log::warn("{}", error.what());
      backoff.pause();
    }
  }
}

uint16_t Listener::port() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  ::getsockname(descriptor_.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

}  // namespace dassie::net
