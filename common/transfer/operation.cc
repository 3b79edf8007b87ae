#include "common/transfer/operation.h"

#include <array>

#include "common/error.h"

namespace dassie::transfer {
namespace {

constexpr uint16_t kVersion = 28;

size_t receive_length(net::Socket& socket, size_t limit) {
  constexpr int kMostVarintBits = 35;
  size_t length = 0;
  for (int shift = 0; shift < kMostVarintBits && length <= limit; shift += 7) {
    char byte = 0;
    socket.read({&byte, 1});
    length |= static_cast<size_t>(byte & 0x7f) << shift;
    if ((byte & 0x80) == 0 && length <= limit) return length;
  }
  fail(ErrorKind::kIo, "{} sent a message past the limit of {} bytes", socket.peer(), limit);
}

}  // namespace

Duration pipeline_timeout(Duration base, size_t nodes_behind) {
  return base + base / 4 * nodes_behind;
}

void send_operation(const net::Socket& socket, Operation operation, const rpc::Message& request) {
  std::string bytes;
  append_big_endian(bytes, kVersion);
  bytes += static_cast<char>(operation);
  rpc::append_delimited(bytes, request);
  socket.write({bytes});
}

Operation receive_operation(net::Socket& socket) {
  std::array<char, sizeof kVersion + sizeof(Operation)> bytes{};
  socket.read(bytes);
  if (load_big_endian<uint16_t>(bytes.data()) != kVersion) {
    fail(ErrorKind::kIo, "this port speaks version {} of HDFS's data transfer protocol", kVersion);
  }
  return static_cast<Operation>(bytes.back());
}

void send_message(const net::Socket& socket, const rpc::Message& message) {
  std::string bytes;
  rpc::append_delimited(bytes, message);
  socket.write({bytes});
}

void receive_message(net::Socket& socket, rpc::Message& message, size_t limit) {
  std::string bytes(receive_length(socket, limit), '\0');
  socket.read(bytes);
  if (!message.ParsePartialFromString(bytes) || !message.IsInitialized()) {
    fail(ErrorKind::kIo, "{} sent a malformed {}", socket.peer(), message.GetTypeName());
  }
}

proto::TransferReply receive_success(net::Socket& socket) {
  auto reply = receive<proto::TransferReply>(socket);
  if (reply.status() == proto::TRANSFER_OK) return reply;
  const bool denied = reply.status() == proto::TRANSFER_BAD_TOKEN;
  fail(denied ? ErrorKind::kAccessDenied : ErrorKind::kIo, "datanode {}: {}", socket.peer(),
       reply.has_message() ? reply.message() : proto::TransferStatus_Name(reply.status()));
}

proto::TransferReply reply_with(proto::TransferStatus status) {
  proto::TransferReply reply;
  reply.set_status(status);
  // The Go client reads at least five bytes of any reply, and a bare status has only three.
  reply.set_first_bad_node("");
  return reply;
}

ChecksumSpec spec_from(const proto::Checksum& checksum) {
  return ChecksumSpec::checked(checksum.type(), checksum.chunk_bytes());
}

proto::Checksum to_proto(const ChecksumSpec& spec) {
  proto::Checksum checksum;
  checksum.set_type(static_cast<uint32_t>(spec.type));
  checksum.set_chunk_bytes(spec.chunk_bytes);
  return checksum;
}

}  // namespace dassie::transfer
