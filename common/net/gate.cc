#include "common/net/gate.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>

#include "common/error.h"
#include "common/net/endpoint.h"
#include "common/net/kernel.h"
#include "common/text.h"
#include "common/user.h"

namespace dassie::net {
namespace {

constexpr const char* kAnonymous = "dr.who";
constexpr unsigned kAddressBits = 32;

[[noreturn]] void refuse_unknown() {
  fail(ErrorKind::kAccessDenied, "the kernel cannot tell which user made this connection");
}

Visitor unix_peer(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) refuse_unknown();
  return {kLoopback, peer.uid};
}

}  // namespace

std::string Visitor::name_for(std::string_view claimed) const {
  if (!uid) return std::string(claimed.empty() ? kAnonymous : claimed);
  // The owner could read the cluster's files anyway.
  return *uid == ::geteuid() && !claimed.empty() ? std::string(claimed) : user_name(*uid);
}

Gate::Gate(std::string_view trusted) {
  for (const std::string_view piece : split(trusted, ',')) {
    const std::string text = boost::trim_copy(std::string(piece));
    const size_t slash = text.find('/');
    const auto address = parse_ip(text.substr(0, slash));
    const auto bits = slash == std::string::npos ? std::optional(kAddressBits)
                                                 : parse_integer<unsigned>(text.substr(slash + 1));
    if (!address || !bits || *bits > kAddressBits) {
      fail(ErrorKind::kInvalidArgument,
           "cannot trust '{}', which is not an IPv4 network such as 10.0.0.0/24", text);
    }
    const auto mask = static_cast<uint32_t>(UINT64_MAX << (kAddressBits - *bits));
    networks_.push_back({ntohl(address->s_addr) & mask, mask});
  }
}

Visitor Gate::admit(int socket) const {
  sockaddr_in ours{};
  sockaddr_in theirs{};
  socklen_t size = sizeof ours;
  if (::getsockname(socket, reinterpret_cast<sockaddr*>(&ours), &size) != 0) refuse_unknown();
  if (ours.sin_family == AF_UNIX) return unix_peer(socket);
  if (ours.sin_family != AF_INET ||
      ::getpeername(socket, reinterpret_cast<sockaddr*>(&theirs), &size) != 0) {
    refuse_unknown();
  }
  Visitor visitor{ip_text(theirs.sin_addr), peer_user(ours, theirs)};
  if (visitor.uid) return visitor;
  // This machine may lie in a trusted network. Its users must not pass for that by closing early.
  if (is_own_address(theirs.sin_addr).value_or(true)) refuse_unknown();
  if (!trusts(theirs.sin_addr)) {
    fail(ErrorKind::kAccessDenied, "{} is not among the hosts that this server trusts (--trust)",
         visitor.ip);
  }
  return visitor;
}

bool Gate::trusts(in_addr address) const {
  return std::ranges::any_of(networks_, [&](const Network& network) {
    return (ntohl(address.s_addr) & network.mask) == network.first;
  });
}

}  // namespace dassie::net
