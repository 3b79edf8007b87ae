#include "common/net/kernel.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <array>
#include <memory>

#include "common/error.h"
#include "common/file.h"

namespace dassie::net {
namespace {

template <class Body>
struct NetlinkMessage {
  nlmsghdr header;
  Body body;
};

/// The start of the kernel's answer; nothing if that is an error.
template <class Reply, class Request>
std::optional<Reply> ask_kernel(int protocol, uint16_t type, const Request& body) {
  const NetlinkMessage<Request> request{
      {.nlmsg_len = sizeof request, .nlmsg_type = type, .nlmsg_flags = NLM_F_REQUEST}, body};
  NetlinkMessage<Reply> reply{};
  const Descriptor kernel(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, protocol));
  if (!kernel) return std::nullopt;
  if (::send(kernel.get(), &request, sizeof request, 0) != sizeof request ||
      ::recv(kernel.get(), &reply, sizeof reply, 0) != sizeof reply ||
      reply.header.nlmsg_type < NLMSG_MIN_TYPE) {
    return std::nullopt;
  }
  return reply.body;
}

}  // namespace

std::optional<in_addr> parse_ip(const std::string& text) {
  in_addr address{};
  if (::inet_pton(AF_INET, text.c_str(), &address) != 1) return std::nullopt;
  return address;
}

std::string ip_text(in_addr address) {
  std::array<char, INET_ADDRSTRLEN> text{};
  return ::inet_ntop(AF_INET, &address, text.data(), text.size());
}

in_addr resolve(const std::string& host) {
  if (host == "localhost") return {htonl(INADDR_LOOPBACK)};
  const addrinfo hints{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), nullptr, &hints, &found))
    fail(ErrorKind::kInvalidArgument, "cannot find the host '{}': {}", host, ::gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
  return reinterpret_cast<const sockaddr_in*>(found->ai_addr)->sin_addr;
}

bool is_loopback(in_addr address) {
  return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

std::optional<uid_t> peer_user(const sockaddr_in& ours, const sockaddr_in& theirs) {
  // Asks for the one socket whose source is the peer and whose destination is this server.
  const inet_diag_req_v2 request{.sdiag_family = AF_INET,
                                 .sdiag_protocol = IPPROTO_TCP,
                                 .id = {.idiag_sport = theirs.sin_port,
                                        .idiag_dport = ours.sin_port,
                                        .idiag_src = {theirs.sin_addr.s_addr},
                                        .idiag_dst = {ours.sin_addr.s_addr},
                                        .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}};
  const auto found = ask_kernel<inet_diag_msg>(NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, request);
  // A closed socket has no inode and reads as root's, and the lookup falls back on listeners.
  if (!found || found->idiag_state != TCP_ESTABLISHED || found->idiag_inode == 0)
    return std::nullopt;
  return found->idiag_uid;
}

std::optional<bool> is_own_address(in_addr address) {
  if (is_loopback(address)) return true;
  const struct {
    rtmsg route;
    rtattr attribute;
    in_addr destination;
  } request{{.rtm_family = AF_INET, .rtm_dst_len = 32},
            {.rta_len = RTA_LENGTH(sizeof address), .rta_type = RTA_DST},
            address};
  const auto route = ask_kernel<rtmsg>(NETLINK_ROUTE, RTM_GETROUTE, request);
  if (!route) return std::nullopt;
  return route->rtm_type == RTN_LOCAL;
}

bool is_own_ip(const std::string& text) {
  const auto address = parse_ip(text);
  return address && is_own_address(*address).value_or(false);
}

std::vector<in_addr> own_addresses() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) fail_errno("cannot list this machine's addresses");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, ::freeifaddrs);
  std::vector<in_addr> addresses;
  for (const ifaddrs* entry = first; entry; entry = entry->ifa_next) {
    if (entry->ifa_addr && entry->ifa_addr->sa_family == AF_INET &&
        (entry->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP) {
      addresses.push_back(reinterpret_cast<const sockaddr_in*>(entry->ifa_addr)->sin_addr);
    }
  }
  return addresses;
}

void raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace dassie::net
