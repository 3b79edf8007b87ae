#include <malloc.h>

#include <mutex>

#include "common/error.h"
#include "common/net/kernel.h"
#include "common/proto/rpc.pb.h"
#include "common/rpc/client.h"
#include "common/rpc/server.h"
#include "tests/cluster/checks.h"

namespace dassie::test {
namespace {

using namespace std::chrono_literals;
using proto::Handshake;

constexpr rpc::Protocol kClients{"test.Clients"};
constexpr rpc::Protocol kMembers{"test.Members", rpc::Access::kSecretHolders};
constexpr rpc::Method<Handshake, proto::Empty> kTake{"take"};
constexpr rpc::Method<Handshake, Handshake> kGive{"give"};
constexpr rpc::Method<Handshake, proto::Empty> kHold{"hold"};

Handshake of_size(size_t bytes) {
  Handshake message;
  message.mutable_nonce()->resize(bytes);
  return message;
}

proto::RequestHeader header_for(int32_t call_id) {
  proto::RequestHeader header;
  header.set_call_id(call_id);
  header.set_client_id("test");
  return header;
}

std::string call_frame(std::string_view name, size_t bytes = 0) {
  const proto::RequestHeader header = header_for(1);
  proto::MethodHeader method;
  method.set_method(std::string(name));
  method.set_protocol(std::string(kClients.name));
  method.set_version(1);
  const Handshake request = of_size(bytes);
  return rpc::make_frame({&header, &method, &request});
}

size_t heap_bytes() { return ::mallinfo2().uordblks + ::mallinfo2().hblkhd; }

class RpcLimits : public testing::Test {
 protected:
  ~RpcLimits() override {
    // No call may outlive the server, and more may still be arriving.
    holds_calls_ = false;
    release();
  }

  void serve(size_t most_connections = 4096) {
    net::raise_descriptor_limit();
    std::vector services{rpc::Service(kClients), rpc::Service(kMembers)};
    for (rpc::Service& service : services) {
      service.on(kTake,
                 [](const rpc::CallPtr& call, const Handshake&) { call->reply(proto::Empty()); });
      service.on(kGive, [](const rpc::CallPtr& call, const Handshake&) {
        call->reply(of_size(16 * kMiB));
      });
      service.on(kHold, [this](const rpc::CallPtr& call, const Handshake&) {
        const std::scoped_lock lock(mutex_);
        if (holds_calls_) held_.push_back(call);
      });
    }
    auto listener = net::Listener::on({.most_connections = most_connections}, 0);
    address = {net::kLoopback, listener.port()};
    server_.emplace(std::move(listener), std::move(services), "secret");
  }

  /// The failure of a call on a connection of its own, if it fails.
  template <class Reply>
  std::string attempt(rpc::Protocol protocol, rpc::Method<Handshake, Reply> method,
                      size_t bytes = 0, Duration patience = 0s) const {
    rpc::Client client(
        {.server = address, .protocol = protocol, .secret = "secret", .patience = patience});
    return error_of([&] { client.call(method, of_size(bytes)); });
  }

  /// Opens a client's connection, which sends these bytes and reads nothing.
  net::Socket& connect_and_send(std::string_view bytes) {
    const proto::RequestHeader header = header_for(rpc::kContextCallId);
    proto::ConnectionContext context;
    context.set_protocol(std::string(kClients.name));
    net::Socket& socket = sockets.emplace_back(net::Socket::connect(address, 60s));
    socket.write(
        {{"hrpc\x09\0\0", rpc::kPreambleBytes}, rpc::make_frame({&header, &context}), bytes});
    return socket;
  }

  size_t held() {
    const std::scoped_lock lock(mutex_);
    return held_.size();
  }

  void release() {
    const std::scoped_lock lock(mutex_);
    for (const rpc::CallPtr& call : std::exchange(held_, {})) call->reply(proto::Empty());
  }

  net::Endpoint address;
  std::vector<net::Socket> sockets;

 private:
  std::mutex mutex_;
  std::atomic<bool> holds_calls_ = true;
  std::vector<rpc::CallPtr> held_;
  std::optional<rpc::Server> server_;
};

TEST_F(RpcLimits, RefuseAFrameThatIsTooLargeOrMalformedAndNoOther) {
  serve();
  rpc::Client bystander({.server = address, .protocol = kClients});
  bystander.call(kTake, {});
  EXPECT_THAT(attempt(kClients, kTake, 20 * kMiB), HasSubstr("past the limit of 4194304"));
  connect_and_send({"\0\0\0\3\xff\xff\xff", 7}).discard_until_end();
  EXPECT_EQ(error_of([&] { bystander.call(kTake, of_size(4 * kMiB - kKiB)); }), "");
}

TEST_F(RpcLimits, BoundUnfinishedRequests) {
  serve();
  const std::string frame = call_frame(kTake.name, 4 * kMiB - kKiB);
  const size_t before = heap_bytes();
  for (int count = 0; count < 60; ++count)
    connect_and_send(std::string_view(frame).substr(0, 3 * kMiB));
  EXPECT_THAT(attempt(kClients, kTake, kMiB), HasSubstr("large requests fill its 64 MiB"));
  EXPECT_LT(heap_bytes(), before + 80 * kMiB);
  EXPECT_EQ(attempt(kClients, kTake), "");
  EXPECT_EQ(attempt(kMembers, kTake, kMiB), "");
  EXPECT_EQ(attempt(kClients, kTake, kMiB, 60s), "") << "the stalled ones should be closed";
}

TEST_F(RpcLimits, BoundUnreadReplies) {
  serve();
  const std::string calls =
      call_frame(kGive.name) + call_frame(kGive.name) + call_frame(kGive.name);
  const size_t before = heap_bytes();
  for (int count = 0; count < 14; ++count) connect_and_send(calls);
  for (const net::Socket& socket : sockets) ASSERT_TRUE(socket.wait_readable(60s));
  EXPECT_THAT(attempt(kClients, kGive), HasSubstr("large unread replies fill its 128 MiB"));
  EXPECT_LT(heap_bytes(), before + 180 * kMiB);
  EXPECT_EQ(attempt(kClients, kTake), "");
  EXPECT_EQ(attempt(kMembers, kGive), "");
  EXPECT_EQ(attempt(kClients, kGive, 0, 60s), "") << "the stalled ones should be closed";
}

TEST_F(RpcLimits, BoundQueuedCallsAndLeaveEachConnectionOne) {
  serve();
  std::string calls;
  for (int count = 0; count < 300; ++count) calls += call_frame(kHold.name);
  for (size_t count = 1; count <= 16; ++count) {
    connect_and_send(calls);
    ASSERT_TRUE(eventually([&] { return held() == count * 256; }));
  }
  net::Socket& late = connect_and_send(calls);
  std::string reply;
  for (char byte = 0; !reply.ends_with("try again"); reply += byte) late.read({&byte, 1});
  EXPECT_THAT(reply, HasSubstr("queues at most 4096 calls"));
  EXPECT_EQ(held(), 4096 + sockets.size());
  EXPECT_EQ(attempt(kClients, kTake), "");

  // The rest of a connection's calls are read when there is room, and then held or refused.
  for (int count = 0; count < 300; ++count) {
    net::Socket& first = sockets.front();
    ASSERT_TRUE(eventually([&] {
      release();
      return first.wait_readable(0s);
    })) << count;
    std::string frame(sizeof(uint32_t), '\0');
    first.read(frame);
    frame.resize(load_big_endian<uint32_t>(frame.data()));
    first.read(frame);
  }
}

TEST_F(RpcLimits, BoundClientsButNotMembersAndCloseOnlyTheIdle) {
  serve(2);
  connect_and_send(call_frame(kHold.name));
  ASSERT_TRUE(connect_and_send(call_frame(kTake.name)).wait_readable(60s));
  EXPECT_THAT(attempt(kClients, kTake), HasSubstr("at most 2 connections"));
  EXPECT_EQ(attempt(kMembers, kTake), "");
  EXPECT_EQ(attempt(kClients, kTake, 0, 60s), "");
  sockets.back().discard_until_end();
  EXPECT_FALSE(sockets.front().wait_readable(0s)) << "it waits for the server, and should stay";
}

TEST_F(RpcLimits, CountAConnectionThatHasGoneUntilItsCallsAreAnswered) {
  serve(1);
  connect_and_send(call_frame(kHold.name));
  ASSERT_TRUE(eventually([&] { return held() == 1; }));
  sockets.clear();
  EXPECT_THAT(attempt(kClients, kTake), HasSubstr("at most 1 connections"));
  release();
  EXPECT_EQ(attempt(kClients, kTake, 0, 60s), "");
}

TEST_F(RpcLimits, DropTheOldestOfTooManyThatSayNothing) {
  serve(1);
  for (int count = 0; count < 4100; ++count) sockets.push_back(net::Socket::connect(address, 60s));
  EXPECT_EQ(attempt(kMembers, kTake), "");
  EXPECT_EQ(attempt(kClients, kTake), "");
  EXPECT_TRUE(sockets.front().at_end());
  EXPECT_FALSE(sockets.back().wait_readable(0s));
}

}  // namespace
}  // namespace dassie::test
