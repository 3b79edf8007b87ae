// The input is what a client sends on a connection.
#include "common/net/socket.h"
#include "common/rpc/protocols.h"
#include "common/rpc/session.h"
#include "tests/fuzz/fuzz.h"

namespace dassie::test {
namespace {

class CheckedSession final : public rpc::Session {
 public:
  using Session::replies_owed;
  using Session::Session;

  void send(rpc::Outgoing reply) override {
    note_sent(1);
    if (reply.frame.starts_with("HTTP/")) return;
    std::string_view rest = std::string_view(reply.frame).substr(rpc::kFrameLengthBytes);
    ensure(load_big_endian<uint32_t>(reply.frame.data()) == rest.size(), "a reply is one frame");
    proto::ResponseHeader header;
    rpc::take_delimited(rest, header);
  }
};

std::vector<rpc::Service> services() {
  rpc::Service open({"open"});
  open.on(
      client_protocol::kCreate,
      [](const rpc::CallPtr& call, const proto::CreateRequest& request) { call->reply(request); });
  rpc::Service guarded({"guarded", rpc::Access::kSecretHolders});
  guarded.on(client_protocol::kCreate, [](const rpc::CallPtr&, const proto::CreateRequest&) {
    ensure(false, "nothing runs without proof of the secret");
  });
  return {open, guarded};
}

void feed(rpc::Session& session, std::string_view input) {
  if (input.size() < rpc::kPreambleBytes ||
      !session.accept_preamble(input.substr(0, rpc::kPreambleBytes)))
    return;
  for (input.remove_prefix(rpc::kPreambleBytes); input.size() >= rpc::kFrameLengthBytes;) {
    const size_t length = load_big_endian<uint32_t>(input.data());
    input.remove_prefix(rpc::kFrameLengthBytes);
    if (!session.accept_frame_length(length)) return;
    // One that is cut short stands in for the start of one that there is no room for.
    if (length > input.size()) {
      session.decline_frame(input);
      return;
    }
    if (!session.accept_frame(input.substr(0, length))) return;
    input.remove_prefix(length);
  }
}

}  // namespace

void fuzz(std::string_view input) {
  static rpc::ServerContext server{services(), "secret", {}, {Allowance(1)}};
  static const auto sockets = net::Socket::pair();
  ensure(!server.limits.connections.is_used_up(), "the last session has given its place back");
  const auto session = std::make_shared<CheckedSession>(server, 1);
  ensure(session->accept_peer(sockets.first.descriptor()), "this process is let in");
  feed(*session, input);
  ensure(session->replies_owed() == 0, "each call is answered once");
}

}  // namespace dassie::test
