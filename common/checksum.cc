#include "common/checksum.h"

#include <isa-l/crc.h>

#include "common/error.h"

namespace dassie {
namespace {

// Polynomials are bit-reversed, as in the CRCs themselves: the top bit is x^0.
constexpr uint32_t kCrc32Polynomial = 0xedb88320;
constexpr uint32_t kCrc32cPolynomial = 0x82f63b78;
constexpr uint32_t kOne = 0x80000000;
constexpr uint32_t kOneByteShift = kOne >> 8;

constexpr uint64_t kMaxChunkBytes = kMiB;

}  // namespace

uint32_t crc(CrcType type, std::string_view data, uint32_t before) {
  // ISA-L picks the processor's CRC instructions at run time. It does not write to the data.
  auto* bytes = reinterpret_cast<unsigned char*>(const_cast<char*>(data.data()));
  if (type == CrcType::kCrc32) return crc32_gzip_refl(before, bytes, data.size());
  constexpr size_t kLongestCall = 1024 * kMiB;  // Its CRC32C takes the length as an int.
  uint32_t state = ~before;
  for (size_t done = 0; done < data.size(); done += kLongestCall) {
    const auto count = static_cast<int>(std::min(data.size() - done, kLongestCall));
    state = crc32_iscsi(bytes + done, count, state);
  }
  return ~state;
}

CrcJoiner::CrcJoiner(CrcType type, uint64_t second_length)
    : polynomial_(type == CrcType::kCrc32 ? kCrc32Polynomial : kCrc32cPolynomial) {
  shift_ = kOne;
  for (uint32_t power = kOneByteShift; second_length > 0; second_length /= 2) {
    if (second_length % 2 == 1) shift_ = multiply(shift_, power);
    power = multiply(power, power);
  }
}

uint32_t CrcJoiner::operator()(uint32_t first, uint32_t second) const {
  return multiply(first, shift_) ^ second;
}

uint32_t CrcJoiner::multiply(uint32_t left, uint32_t right) const {
  uint32_t product = 0;
  for (uint32_t term = kOne; term != 0; term >>= 1) {
    product ^= (left & term) != 0 ? right : 0;
    right = (right >> 1) ^ ((right & 1) != 0 ? polynomial_ : 0);
  }
  return product;
}

ChecksumSpec ChecksumSpec::checked(uint32_t type, uint64_t chunk_bytes) {
  if (type > static_cast<uint32_t>(CrcType::kCrc32c)) {
    fail(ErrorKind::kInvalidArgument, "checksum type {} is unknown", type);
  }
  if (chunk_bytes == 0 || chunk_bytes > kMaxChunkBytes) {
    fail(ErrorKind::kInvalidArgument, "a checksum must cover 1 to {} bytes, not {}", kMaxChunkBytes,
         chunk_bytes);
  }
  return {static_cast<CrcType>(type), static_cast<uint32_t>(chunk_bytes)};
}

void ChecksumSpec::append_sums(std::string_view data, std::string& sums) const {
  size_t position = sums.size();
  sums.resize(position + sums_size(data.size()));
  for (size_t start = 0; position < sums.size(); start += chunk_bytes, position += kCrcBytes) {
    store_big_endian(&sums[position], crc(type, data.substr(start, chunk_bytes)));
  }
}

size_t ChecksumSpec::valid_prefix(std::string_view data, std::string_view sums) const {
  if (type == CrcType::kNone) return data.size();
  for (size_t start = 0; start < data.size(); start += chunk_bytes) {
    if (sums.size() < kCrcBytes ||
        load_big_endian<uint32_t>(sums.data()) != crc(type, data.substr(start, chunk_bytes))) {
      return start;
    }
    sums.remove_prefix(kCrcBytes);
  }
  return data.size();
}

void ChecksumSpec::verify(std::string_view data, std::string_view sums, uint64_t offset) const {
  if (const size_t valid = valid_prefix(data, sums); valid < data.size()) {
    fail(ErrorKind::kChecksum, "checksum mismatch at byte {} of the block", offset + valid);
  }
}

}  // namespace dassie
