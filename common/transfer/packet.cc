#include "common/transfer/packet.h"

#include "common/error.h"
#include "common/proto/transfer.pb.h"

namespace dassie::transfer {
namespace {

// The first length counts itself, the checksums and the data; the second counts the header.
constexpr size_t kPayloadLengthBytes = sizeof(uint32_t);
constexpr size_t kLengthsBytes = kPayloadLengthBytes + sizeof(uint16_t);

}  // namespace

size_t packet_capacity(const ChecksumSpec& spec) {
  return std::max<size_t>(spec.chunk_start(kPacketDataBytes), spec.chunk_bytes);
}

std::string packet_prefix(const PacketInfo& info, size_t sums_size) {
  proto::PacketHeader header;
  header.set_offset(static_cast<int64_t>(info.offset));
  header.set_sequence(info.sequence);
  header.set_last(info.last);
  header.set_length(static_cast<int32_t>(info.length));
  if (info.sync) header.set_sync(true);

  std::string prefix;
  append_big_endian(prefix, static_cast<uint32_t>(kPayloadLengthBytes + sums_size + info.length));
  append_big_endian(prefix, static_cast<uint16_t>(header.ByteSizeLong()));
  header.AppendToString(&prefix);
  return prefix;
}

void Packet::grow_to(size_t size) {
  if (size <= buffer_.size()) return;
  if (large_packets_ && size > kLargePacketBytes) {
    memory_ = {};
    auto memory = large_packets_->take(size);
    if (!memory) {
      fail(ErrorKind::kIo, "large packets fill this datanode's {} MiB for them",
           large_packets_->limit() / kMiB);
    }
    memory_ = *std::move(memory);
  }
  buffer_.resize(size);
}

void Packet::receive(net::Socket& socket, const ChecksumSpec& spec) {
  grow_to(kLengthsBytes);
  socket.read({buffer_.data(), kLengthsBytes});
  const size_t payload = load_big_endian<uint32_t>(buffer_.data());
  const size_t header_size = load_big_endian<uint16_t>(&buffer_[kPayloadLengthBytes]);
  if (payload < kPayloadLengthBytes || payload > kMaxPacketBytes) {
    fail(ErrorKind::kIo, "{} sent a packet of {} bytes; the limit is {}", socket.peer(), payload,
         kMaxPacketBytes);
  }
  const size_t body_size = payload - kPayloadLengthBytes;
  grow_to(kLengthsBytes + header_size + body_size);
  socket.read({&buffer_[kLengthsBytes], header_size + body_size});

  proto::PacketHeader header;
  if (!header.ParsePartialFromArray(&buffer_[kLengthsBytes], static_cast<int>(header_size)) ||
      !header.IsInitialized() || header.offset() < 0 || header.length() < 0 ||
      spec.sums_size(header.length()) + header.length() != body_size) {
    fail(ErrorKind::kIo, "{} sent a malformed packet", socket.peer());
  }
  info_ = {.offset = static_cast<uint64_t>(header.offset()),
           .sequence = header.sequence(),
           .length = static_cast<size_t>(header.length()),
           .last = header.last(),
           .sync = header.sync()};
  const std::string_view body(&buffer_[kLengthsBytes + header_size], body_size);
  sums_ = body.substr(0, body_size - info_.length);
  data_ = body.substr(sums_.size());
}

}  // namespace dassie::transfer
