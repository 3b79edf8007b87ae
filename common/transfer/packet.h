// The packets that carry a block's bytes: two lengths, a header, checksums and data.
#pragma once

#include <string>
#include <string_view>

#include "common/allowance.h"
#include "common/checksum.h"
#include "common/net/socket.h"

namespace dassie::transfer {

/// The data in a packet that Dassie sends, at most: large enough that system calls do not count,
/// and small enough to stay in the processor's cache.
inline constexpr size_t kPacketDataBytes = 256 * kKiB;
/// The largest packet that is accepted, as in Hadoop.
inline constexpr size_t kMaxPacketBytes = 16 * kMiB;
/// The packets of Dassie's and Hadoop's clients are smaller than this, unless they are told to be.
inline constexpr size_t kLargePacketBytes = 512 * kKiB;

inline constexpr int64_t kHeartbeatSequence = -1;
/// In an acknowledgement that reports a failure, not a packet.
inline constexpr int64_t kFailureSequence = -2;

/// The whole number of chunks, in bytes, that Dassie puts in a packet.
size_t packet_capacity(const ChecksumSpec& spec);

struct PacketInfo {
  uint64_t offset = 0;
  int64_t sequence = 0;
  size_t length = 0;
  bool last = false;
  bool sync = false;
};

/// The bytes that precede a packet's checksums.
std::string packet_prefix(const PacketInfo& info, size_t sums_size);

/// A received packet. Its views last until the next one is received.
class Packet {
 public:
  Packet() = default;
  /// Refuses a large packet unless the allowance has room for it.
  explicit Packet(const Allowance& large_packets) : large_packets_(&large_packets) {}

  /// Throws unless the packet has the checksums that `spec` calls for. Does not verify them.
  void receive(net::Socket& socket, const ChecksumSpec& spec);

  const PacketInfo& info() const { return info_; }
  std::string_view sums() const { return sums_; }
  std::string_view data() const { return data_; }
  /// The whole packet, to pass on.
  std::string_view bytes() const { return {buffer_.data(), data_.data() + data_.size()}; }

 private:
  void grow_to(size_t size);

  const Allowance* large_packets_ = nullptr;
  Allowance::Share memory_;
  std::string buffer_;
  PacketInfo info_;
  std::string_view sums_;
  std::string_view data_;
};

}  // namespace dassie::transfer
