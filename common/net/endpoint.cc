#include "common/net/endpoint.h"

#include "common/error.h"
#include "common/text.h"

namespace dassie::net {

Endpoint Endpoint::parse(std::string_view text, uint16_t default_port) {
  const size_t colon = text.rfind(':');
  const std::string_view host = text.substr(0, colon);
  const uint16_t port = colon == std::string_view::npos
                            ? default_port
                            : parse_integer<uint16_t>(text.substr(colon + 1)).value_or(0);
  if (host.empty() || port == 0) {
    fail(ErrorKind::kInvalidArgument, "'{}' is not an address of the form host:port", text);
  }
  return {std::string(host), port};
}

std::string Endpoint::to_string() const { return fmt::format("{}:{}", host, port); }

}  // namespace dassie::net
