#include "client/hdfs/block_reader.h"

#include "common/net/kernel.h"
#include "common/transfer/block_token.h"
#include "common/transfer/names.h"
#include "common/transfer/operation.h"
#include "common/transfer/packet.h"

namespace dassie::hdfs {
namespace {

class RemoteBlockReader final : public Source {
 public:
  RemoteBlockReader(Session& session, const proto::LocatedBlock& block, const proto::Datanode& node,
                    BlockRange range)
      : session_(session),
        address_(transfer::transfer_address(node)),
        socket_(session.connect(address_)),
        rest_(range) {
    proto::ReadBlockRequest request;
    *request.mutable_header()->mutable_base() = header_of(block);
    request.mutable_header()->set_client(session.client_name());
    request.set_offset(range.offset);
    request.set_length(range.end - range.offset);
    request.set_with_checksums(range.verify);
    transfer::send_operation(socket_, transfer::Operation::kReadBlock, request);
    spec_ = transfer::spec_from(transfer::receive_success(socket_).read_info().checksum());
  }

  size_t read(std::span<char> buffer) override {
    while (unread_.empty() && rest_.offset < rest_.end) receive_packet();
    const size_t count = unread_.copy(buffer.data(), buffer.size());
    unread_.remove_prefix(count);
    return count;
  }

 private:
  void receive_packet() {
    packet_.receive(socket_, spec_);
    const transfer::PacketInfo& info = packet_.info();
    if (info.offset > rest_.offset || info.offset + info.length <= rest_.offset) {
      fail(ErrorKind::kIo, "datanode {} did not send byte {} of the block", socket_.peer(),
           rest_.offset);
    }
    spec_.verify(packet_.data(), packet_.sums(), info.offset);
    const std::string_view wanted =
        packet_.data().substr(rest_.offset - info.offset, rest_.end - rest_.offset);
    if (rest_.offset + wanted.size() == rest_.end) finish();
    rest_.offset += wanted.size();
    unread_ = wanted;
  }

  void finish() {
    transfer::Packet last;
    last.receive(socket_, spec_);
    if (!last.info().last) fail(ErrorKind::kIo, "datanode {} sent too much", socket_.peer());
    proto::TransferReply status;
    status.set_status(spec_.type == CrcType::kNone ? proto::TRANSFER_OK
                                                   : proto::TRANSFER_CHECKSUM_OK);
    transfer::send_message(socket_, status);
    session_.keep_for_reuse(address_, std::move(socket_));
  }

  Session& session_;
  net::Endpoint address_;
  net::Socket socket_;
  BlockRange rest_;  // What has not been received yet.
  ChecksumSpec spec_;
  transfer::Packet packet_;
  std::string_view unread_;
};

class LocalBlockReader final : public Source {
 public:
  LocalBlockReader(std::shared_ptr<const transfer::ReplicaFiles> files, BlockRange range)
      : files_(std::move(files)), rest_(range) {
    if (range.end > files_->length) {
      fail(ErrorKind::kIo, "{} has {} bytes, not {}", files_->data.name(), files_->length,
           range.end);
    }
  }

  size_t read(std::span<char> buffer) override {
    const ChecksumSpec& spec = files_->spec;
    // No more at a time than stays in the cache between reading it and verifying it.
    size_t count =
        std::min({buffer.size(), rest_.end - rest_.offset, transfer::packet_capacity(spec)});
    if (count == 0) return 0;
    if (!rest_.verify) {
      files_->data.read_exactly_at(rest_.offset, buffer.first(count));
    } else if (rest_.offset == spec.chunk_start(rest_.offset) && count >= spec.chunk_bytes) {
      count = spec.chunk_start(count);
      files_->read_verified(rest_.offset, buffer.first(count));
    } else {
      count = read_within_chunk(buffer.first(count));
    }
    rest_.offset += count;
    return count;
  }

 private:
  size_t read_within_chunk(std::span<char> buffer) {
    const uint64_t start = files_->spec.chunk_start(rest_.offset);
    if (chunk_start_ != start) {
      chunk_ = files_->read_chunk(start);
      chunk_start_ = start;
    }
    return chunk_.copy(buffer.data(), buffer.size(), rest_.offset - start);
  }

  std::shared_ptr<const transfer::ReplicaFiles> files_;
  BlockRange rest_;
  std::string chunk_;
  std::optional<uint64_t> chunk_start_;
};

}  // namespace

proto::BlockHeader header_of(const proto::LocatedBlock& block) {
  proto::BlockHeader header;
  *header.mutable_block() = block.block();
  *header.mutable_token() = block.token();
  return header;
}

std::unique_ptr<Source> read_remotely(Session& session, const proto::LocatedBlock& block,
                                      const proto::Datanode& node, BlockRange range) {
  return std::make_unique<RemoteBlockReader>(session, block, node, range);
}

std::shared_ptr<const transfer::ReplicaFiles> open_locally(Session& session,
                                                           const proto::LocatedBlock& block,
                                                           const proto::Datanode& node) {
  // Anyone here could take the socket name of a datanode that is Apache's, or on another machine.
  if (block.token().kind() != transfer::kTokenKind || !net::is_own_ip(node.id().ip()))
    return nullptr;
  const net::Endpoint address{transfer::local_socket_name(node.id().uuid())};
  std::optional<net::Socket> socket = session.take_idle(address);
  try {
    if (!socket)
      socket = net::Socket::connect_local(address.host, session.settings().datanode_timeout);
  } catch (const Error&) {
    return nullptr;
  }
  transfer::send_operation(*socket, transfer::Operation::kOpenReplica, header_of(block));
  const proto::TransferReply::OpenReplica opened =
      transfer::receive_success(*socket).open_replica();
  std::vector<Descriptor> descriptors = socket->take_descriptors();
  if (descriptors.size() != 2)
    fail(ErrorKind::kIo, "too many files are open to receive a replica's");
  session.keep_for_reuse(address, *std::move(socket));
  const std::string name = transfer::block_name(block.block().id());
  return std::make_shared<transfer::ReplicaFiles>(
      File(std::move(descriptors[0]), name),
      File(std::move(descriptors[1]), "the checksums of " + name),
      transfer::spec_from(opened.checksum()), opened.length(), opened.last_crc());
}

std::unique_ptr<Source> read_locally(std::shared_ptr<const transfer::ReplicaFiles> files,
                                     BlockRange range) {
  return std::make_unique<LocalBlockReader>(std::move(files), range);
}

}  // namespace dassie::hdfs
