#pragma once

#include <dassie/config.h>

#include <functional>
#include <string_view>

#include "common/net/gate.h"
#include "common/net/socket.h"

namespace dassie::net {

inline constexpr const char* kListenKey = "dassie.listen";
inline constexpr const char* kTrustKey = "dassie.trust";
inline constexpr const char* kMostConnectionsKey = "dassie.max-connections";

/// Where a server listens, and whom and how many it serves. The server enforces the last two.
struct ListenOptions {
  /// Throws if the settings go beyond loopback without saying whom to trust.
  static ListenOptions from(const Config& config);

  in_addr address{htonl(INADDR_LOOPBACK)};
  Gate gate;
  size_t most_connections = 4096;
};

/// A listening socket.
class Listener {
 public:
  /// Port 0 takes any. Throws kAlreadyExists if the port is in use.
  static Listener on(const ListenOptions& options, uint16_t port);
  static Listener on_loopback(uint16_t port) { return on({}, port); }
  /// Listens on a name in Linux's abstract namespace of Unix sockets.
  static Listener on_local_name(std::string_view name);

  Socket accept() const;
  /// Outlasts failures, of `admit` too, such as a lack of descriptors or threads.
  [[noreturn]] void accept_forever(const std::function<void(Socket)>& admit) const;
  uint16_t port() const;
  const ListenOptions& options() const { return options_; }

  /// Gives the socket to an event loop.
  int release() { return descriptor_.release(); }

 private:
  template <class Address>
  Listener(int family, const Address& address, std::string_view description);

  Descriptor descriptor_;
  ListenOptions options_;
};

}  // namespace dassie::net
