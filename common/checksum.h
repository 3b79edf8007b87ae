// HDFS's checksums: a big-endian CRC for each chunk of a block.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/bytes.h"

namespace dassie {

/// The values are those of the wire protocol.
enum class CrcType : uint8_t { kNone = 0, kCrc32 = 1, kCrc32c = 2 };

inline constexpr size_t kCrcBytes = 4;

/// The CRC of some bytes followed by `data`, given the CRC of those bytes.
uint32_t crc(CrcType type, std::string_view data, uint32_t before = 0);

/// Computes the CRC of two joined pieces from the CRC of each, for second pieces of one length.
class CrcJoiner {
 public:
  CrcJoiner(CrcType type, uint64_t second_length);
  uint32_t operator()(uint32_t first, uint32_t second) const;

 private:
  uint32_t multiply(uint32_t left, uint32_t right) const;

  uint32_t polynomial_;
  uint32_t shift_;
};

struct ChecksumSpec {
  CrcType type = CrcType::kCrc32c;
  uint32_t chunk_bytes = 512;

  /// Validates numbers from the wire or from settings.
  static ChecksumSpec checked(uint32_t type, uint64_t chunk_bytes);

  uint64_t chunk_start(uint64_t offset) const { return offset - offset % chunk_bytes; }
  uint64_t chunk_end(uint64_t offset) const { return divide_up(offset, chunk_bytes) * chunk_bytes; }

  /// The size of the checksums of `length` bytes.
  uint64_t sums_size(uint64_t length) const {
    return type == CrcType::kNone ? 0 : divide_up(length, chunk_bytes) * kCrcBytes;
  }

  /// Appends the checksums of `data`, whose first byte starts a chunk.
  void append_sums(std::string_view data, std::string& sums) const;

  /// How many leading bytes of `data` lie in chunks that match `sums`.
  size_t valid_prefix(std::string_view data, std::string_view sums) const;

  /// Throws kChecksum unless all of `data`, which starts at `offset` of its block, matches.
  void verify(std::string_view data, std::string_view sums, uint64_t offset) const;

  bool operator==(const ChecksumSpec&) const = default;
};

}  // namespace dassie
