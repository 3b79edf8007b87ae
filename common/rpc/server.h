#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/net/listener.h"
#include "common/rpc/service.h"

namespace dassie::rpc {

/// Serves protocols on a port, within the limits of limits.h, until it is destroyed.
/// No Call may outlive it.
class Server {
 public:
  /// The handlers of one connection run one at a time, in order of arrival, unless they block.
  Server(net::Listener listener, std::vector<Service> services, std::string secret,
         unsigned threads = 1);
  ~Server();

 private:
  class Loops;
  std::unique_ptr<Loops> loops_;
};

}  // namespace dassie::rpc
