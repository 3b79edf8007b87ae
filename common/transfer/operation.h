// How an operation of the data transfer protocol starts, and how it is answered.
#pragma once

#include <string>

#include "common/checksum.h"
#include "common/net/socket.h"
#include "common/proto/transfer.pb.h"
#include "common/rpc/frame.h"

namespace dassie::transfer {

enum class Operation : uint8_t {
  kWriteBlock = 80,
  kReadBlock = 81,
  kBlockChecksum = 85,
  kCopyBlock = 86,
  /// Dassie's own, on the Unix socket: takes a BlockHeader, and passes the replica's files.
  kOpenReplica = 120,
};

/// The only storage type here.
inline constexpr uint32_t kDiskStorage = 1;

/// How long a node waits for the next one, if that has `nodes_behind` more to wait for. Nodes
/// nearer to a failure give up first, so the right one is blamed.
Duration pipeline_timeout(Duration base, size_t nodes_behind);
inline constexpr Duration kDefaultTimeout = std::chrono::seconds(60);
inline constexpr const char* kTimeoutKey = "dfs.client.socket-timeout";

void send_operation(const net::Socket& socket, Operation operation, const rpc::Message& request);
/// Reads up to the request, which follows as a message.
Operation receive_operation(net::Socket& socket);

void send_message(const net::Socket& socket, const rpc::Message& message);
void receive_message(net::Socket& socket, rpc::Message& message, size_t limit = kMiB);

template <class Message>
Message receive(net::Socket& socket, size_t limit = kMiB) {
  Message message;
  receive_message(socket, message, limit);
  return message;
}

/// Reads a reply, and throws unless it reports success.
proto::TransferReply receive_success(net::Socket& socket);

proto::TransferReply reply_with(proto::TransferStatus status);

ChecksumSpec spec_from(const proto::Checksum& checksum);
proto::Checksum to_proto(const ChecksumSpec& spec);

}  // namespace dassie::transfer
