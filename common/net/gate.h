// Who is let in at a port, and under what name. Every server asks here.
#pragma once

#include <netinet/in.h>
#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dassie::net {

/// A peer that has been let in.
struct Visitor {
  std::string ip;
  /// The kernel's word on a peer on this machine; nothing for one on a trusted host.
  std::optional<uid_t> uid;

  /// The name that it acts under. Only the server's owner and trusted hosts are believed. Without
  /// a claim, a local peer is its login and a remote one is Hadoop's anonymous "dr.who".
  std::string name_for(std::string_view claimed) const;
};

/// Lets in the users of this machine, and the hosts of the trusted networks.
class Gate {
 public:
  Gate() = default;
  /// Takes networks such as "10.0.0.0/24" and single addresses, joined by commas.
  explicit Gate(std::string_view trusted);

  /// Throws kAccessDenied, with words for the peer, unless it may come in. The peer of an accepted
  /// TCP or Unix socket must not have closed its end, not even for writing.
  Visitor admit(int socket) const;

  bool trusts(in_addr address) const;
  bool trusts_anyone() const { return !networks_.empty(); }

 private:
  /// In host order.
  struct Network {
    uint32_t first;
    uint32_t mask;
  };

  std::vector<Network> networks_;
};

}  // namespace dassie::net
