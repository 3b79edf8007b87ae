#include "common/error.h"
#include "common/proto/rpc.pb.h"
#include "common/rpc/client.h"
#include "common/rpc/server.h"
#include "tests/cluster/checks.h"

namespace dassie::test {
namespace {

constexpr rpc::Protocol kProtocol{"test.Echo", rpc::Access::kSecretHolders};
constexpr rpc::Method<proto::Handshake, proto::Handshake> kEcho{"echo"};

class Rpc : public testing::Test {
 protected:
  Rpc() {
    rpc::Service service(kProtocol);
    service.on_blocking(kEcho, [this](const proto::Handshake& request) {
      ++calls;
      if (request.nonce().empty()) fail(ErrorKind::kNotFound, "nothing to echo");
      return request;
    });
    auto listener = net::Listener::on_loopback(0);
    address = {net::kLoopback, listener.port()};
    server.emplace(std::move(listener), std::vector{service}, "right");
  }

  std::string echo(const std::string& text, const std::string& secret,
                   rpc::Protocol protocol = kProtocol) const {
    proto::Handshake request;
    request.set_nonce(text);
    return rpc::Client({.server = address, .protocol = protocol, .secret = secret})
        .call(kEcho, request)
        .nonce();
  }

  std::atomic<int> calls = 0;
  net::Endpoint address;
  std::optional<rpc::Server> server;
};

TEST_F(Rpc, CarriesLargeMessagesAndErrors) {
  const std::string large = seeded_bytes(5'000'000);
  EXPECT_TRUE(echo(large, "right") == large);
  EXPECT_EQ(error_of([&] { echo("", "right"); }), "nothing to echo");
}

TEST_F(Rpc, RunsNothingWithoutProofOfTheSecret) {
  EXPECT_THAT(error_of([&] { echo("x", "wrong"); }), HasSubstr("secret"));
  EXPECT_THAT(error_of([&] { echo("x", "", {kProtocol.name, rpc::Access::kAnyone}); }),
              HasSubstr("secret"));
  EXPECT_EQ(calls, 0);
}

TEST_F(Rpc, OutlivesAPeerThatSendsNonsense) {
  net::Socket socket = net::Socket::connect(address, std::chrono::seconds(30));
  socket.write({std::string_view("hrpc\x09\0\0\0\0\0\3\xff\xff\xff", 14)});
  socket.discard_until_end();
  EXPECT_EQ(echo("x", "right"), "x");
}

}  // namespace
}  // namespace dassie::test
