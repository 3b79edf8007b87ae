#pragma once

#include <fmt/core.h>

#include "common/net/socket.h"
#include "tests/cluster/checks.h"
#include "web/web.h"

namespace dassie::test {

using testing::AllOf;
using testing::EndsWith;
using testing::StartsWith;

/// In its scripts, $WEB is the web role's URL, $API is that of WebHDFS, and `call` is a curl that
/// follows redirects and prints the status after the body.
class WebTest : public testing::Test {
 protected:
  explicit WebTest(const ClusterOptions& options = {}) : cluster(options) {}

  uint16_t port() const { return web::address_in(cluster.config()).port; }

  std::string sh(const std::string& script) const {
    return cluster.output_of(fmt::format(R"sh(
      export no_proxy='*' WEB=http://localhost:{0} API=http://localhost:{0}/webhdfs/v1
      call() {{ $AS curl -q -sS -L -w ' %{{http_code}}' "$@"; }}
      {1})sh",
                                         port(), script));
  }

  [[nodiscard]] bool comes_to_print(const std::string& script, const std::string& text) const {
    return eventually([&] { return sh(script).contains(text); });
  }

  /// A connection on which these bytes have been sent.
  net::Socket send(std::string_view bytes) const {
    auto socket = net::Socket::connect({net::kLoopback, port()}, std::chrono::minutes(1));
    socket.write({bytes});
    return socket;
  }

  /// All that arrives until the server ends the connection.
  static std::string rest_of(net::Socket socket) {
    std::string text;
    for (char byte = 0; !socket.at_end(); text += byte) socket.read({&byte, 1});
    return text;
  }

  TestCluster cluster;
};

}  // namespace dassie::test
