// What the kernel knows about connections and addresses. An address is IPv4, in network order.
#pragma once

#include <netinet/in.h>
#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace dassie::net {

std::optional<in_addr> parse_ip(const std::string& text);
std::string ip_text(in_addr address);
/// The first address of a host. Throws kInvalidArgument.
in_addr resolve(const std::string& host);
bool is_loopback(in_addr address);

/// The user that owns the other end of an accepted connection. Nothing if that end is on another
/// machine or already closed.
std::optional<uid_t> peer_user(const sockaddr_in& ours, const sockaddr_in& theirs);

/// Whether packets for the address stay on this machine. Nothing if the kernel has no route.
std::optional<bool> is_own_address(in_addr address);
bool is_own_ip(const std::string& text);

/// Those of the interfaces that are up, without loopback.
std::vector<in_addr> own_addresses();

/// Each connection takes a descriptor, and the usual soft limit is 1024.
void raise_descriptor_limit();

}  // namespace dassie::net
