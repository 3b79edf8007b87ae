#include "datanode/transfer_server.h"

#include <sys/socket.h>

#include <thread>

#include "common/error.h"
#include "common/log.h"
#include "datanode/connections.h"

namespace dassie::datanode {
namespace {

using transfer::Operation;
using transfer::receive;

/// Enough for a pipeline of the most replicas that a file may have.
constexpr size_t kLargestRequest = 128 * kKiB;
/// For a request to arrive.
constexpr Duration kIdleTimeout = std::chrono::seconds(10);
/// Within an operation, a client may be stopped, or wait for a pager, without being dropped.
constexpr Duration kPatienceWithClients = std::chrono::hours(1);

proto::TransferStatus status_of(const std::exception& error) {
  switch (kind_of(error)) {
    case ErrorKind::kAccessDenied:
      return proto::TRANSFER_BAD_TOKEN;
    case ErrorKind::kAlreadyExists:
      return proto::TRANSFER_EXISTS;
    case ErrorKind::kUnsupported:
      return proto::TRANSFER_UNSUPPORTED;
    default:
      return proto::TRANSFER_ERROR;
  }
}

void refuse(const net::Socket& socket, const std::exception& error) {
  log::warn("refusing {}: {}", socket.peer(), error.what());
  proto::TransferReply reply = transfer::reply_with(status_of(error));
  reply.set_message(error.what());
  transfer::send_message(socket, reply);
}

Connections::Use use_of(const rpc::Message& /*request*/) { return Connections::Use::kReading; }

Connections::Use use_of(const proto::CopyBlockRequest& /*request*/) {
  return Connections::Use::kWriting;
}

Connections::Use use_of(const proto::WriteBlockRequest& request) {
  return is_copy(request) ? Connections::Use::kCopying : Connections::Use::kWriting;
}

template <class Result, class Request>
Result run(Result (*operation)(const Context&, net::Socket&, const Request&),
           const Context& context, Connections::Seat& seat) {
  const auto request = receive<Request>(seat.socket(), kLargestRequest);
  seat.begin(use_of(request));
  seat.socket().set_timeout(kPatienceWithClients);
  return operation(context, seat.socket(), request);
}

/// Returns whether the connection can take another request.
bool serve_request(const Context& context, Connections::Seat& seat) {
  switch (const Operation operation = transfer::receive_operation(seat.socket())) {
    case Operation::kReadBlock:
      run(read_block, context, seat);
      return true;
    case Operation::kOpenReplica:
      run(pass_replica, context, seat);
      return true;
    case Operation::kBlockChecksum:
      run(block_checksum, context, seat);
      return true;
    case Operation::kCopyBlock:
      run(copy_block, context, seat);
      return false;
    case Operation::kWriteBlock:
      return run(write_block, context, seat);
    default:
      fail(ErrorKind::kUnsupported, "operation {} is not supported", static_cast<int>(operation));
  }
}

void serve_connection(const Context& context, Connections::Seat& seat) {
  net::Socket& socket = seat.socket();
  try {
    for (bool takes_more = true; takes_more; seat.begin(Connections::Use::kWaiting)) {
      socket.set_timeout(kIdleTimeout);
      if (!socket.wait_readable(kIdleTimeout) || socket.at_end()) return;
      takes_more = serve_request(context, seat);
    }
  } catch (const std::exception& error) {
    // Readers often leave in the middle of a block, which is not worth a line in the log.
    if (kind_of(error) == ErrorKind::kUnreachable) return;
    seat.begin(Connections::Use::kWaiting);
    socket.set_timeout(kIdleTimeout);
    refuse(socket, error);
    ::shutdown(socket.descriptor(), SHUT_WR);
  }
  // Closing with bytes unread would reset the connection, and could destroy the last reply.
  socket.set_timeout(kIdleTimeout);
  socket.discard_until_end();
}

/// A stranger gets no thread. Its buffer is empty, so telling it why does not block.
bool is_let_in(const net::Gate& gate, const net::Socket& socket) {
  try {
    gate.admit(socket.descriptor());
    return true;
  } catch (const Error& error) {
    try {
      refuse(socket, error);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the peer has gone.
    }
    return false;
  }
}

}  // namespace

void serve_transfers(const Context& context, net::Listener listener) {
  std::thread([&context, listener = std::move(listener)] {
    Connections connections(listener.options().most_connections);
    const auto serve = [&](std::unique_ptr<Connections::Seat> seat) {
      try {
        serve_connection(context, *seat);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the peer has gone.
      }
    };
    listener.accept_forever([&](net::Socket socket) {
      if (!is_let_in(listener.options().gate, socket)) return;
      std::thread(serve, std::make_unique<Connections::Seat>(connections, std::move(socket)))
          .detach();
    });
  }).detach();
}

}  // namespace dassie::datanode
