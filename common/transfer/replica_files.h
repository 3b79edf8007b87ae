#pragma once

#include <string>

#include "common/checksum.h"
#include "common/file.h"

namespace dassie::transfer {

/// A replica of up to this size is a value in its datanode's index, and shares a sync with others.
inline constexpr size_t kLargestSmallReplica = 64 * kKiB;

/// A replica's bytes and checksums, up to a length. The files may grow meanwhile.
struct ReplicaFiles {
  File data;
  /// The CRC of each chunk, in order, with no header.
  File sums;
  ChecksumSpec spec;
  uint64_t length = 0;
  /// The CRC of the partial chunk at the end, if there is one. The file's copy changes with
  /// appends.
  uint32_t last_crc = 0;

  /// The checksums of a range that starts on a chunk, and ends on one or at `length`.
  void read_sums(uint64_t offset, size_t count, std::string& out) const;

  /// Reads such a range. Throws kChecksum if it is damaged.
  void read_verified(uint64_t offset, std::span<char> buffer) const;
  /// As above, for the one chunk that starts at `offset`.
  std::string read_chunk(uint64_t offset) const;
};

}  // namespace dassie::transfer
