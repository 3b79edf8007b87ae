#include "common/transfer/replica_files.h"

#include "common/error.h"

namespace dassie::transfer {

namespace {

/// A lost end and a sector that cannot be read are damage too.
void read_or_blame(const File& file, uint64_t offset, std::span<char> buffer) {
  try {
    file.read_exactly_at(offset, buffer);
  } catch (const Error& error) {
    throw Error(ErrorKind::kChecksum, error.what());
  }
}

}  // namespace

void ReplicaFiles::read_sums(uint64_t offset, size_t count, std::string& out) const {
  out.resize(spec.sums_size(count));
  const bool ends_in_chunk = (offset + count) % spec.chunk_bytes != 0;
  const size_t stored = out.size() - (ends_in_chunk && count > 0 ? kCrcBytes : 0);
  read_or_blame(sums, spec.sums_size(offset), {out.data(), stored});
  if (stored < out.size()) store_big_endian(&out[stored], last_crc);
}

void ReplicaFiles::read_verified(uint64_t offset, std::span<char> buffer) const {
  std::string expected;
  read_sums(offset, buffer.size(), expected);
  read_or_blame(data, offset, buffer);
  spec.verify({buffer.data(), buffer.size()}, expected, offset);
}

std::string ReplicaFiles::read_chunk(uint64_t offset) const {
  std::string chunk(std::min<uint64_t>(spec.chunk_bytes, length - offset), '\0');
  read_verified(offset, chunk);
  return chunk;
}

}  // namespace dassie::transfer
