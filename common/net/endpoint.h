#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace dassie::net {

inline constexpr const char* kLoopback = "127.0.0.1";

struct Endpoint {
  std::string host;
  uint16_t port = 0;

  /// Parses "host:port", or "host" if there is a default port.
  static Endpoint parse(std::string_view text, uint16_t default_port = 0);
  std::string to_string() const;

  auto operator<=>(const Endpoint&) const = default;
};

}  // namespace dassie::net
