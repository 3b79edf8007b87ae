#include "common/checksum.h"

#include "tests/cluster/checks.h"

namespace dassie::test {
namespace {

TEST(Crc, GivesTheStandardCheckValues) {
  EXPECT_EQ(crc(CrcType::kCrc32, "123456789"), 0xcbf43926);
  EXPECT_EQ(crc(CrcType::kCrc32c, "123456789"), 0xe3069283);
}

TEST(Crc, OfJoinedPiecesFollowsFromTheirs) {
  const std::string bytes = seeded_bytes(5000);
  for (const CrcType type : {CrcType::kCrc32, CrcType::kCrc32c}) {
    for (const size_t cut : {0, 1, 512, 4999, 5000}) {
      const uint32_t first = crc(type, bytes.substr(0, cut));
      const std::string second = bytes.substr(cut);
      EXPECT_EQ(crc(type, second, first), crc(type, bytes));
      EXPECT_EQ(CrcJoiner(type, second.size())(first, crc(type, second)), crc(type, bytes));
    }
  }
}

TEST(ChecksumSpec, FindsTheChunkWithAFlippedBit) {
  const ChecksumSpec spec;
  std::string bytes = seeded_bytes(2000);
  std::string sums;
  spec.append_sums(bytes, sums);
  EXPECT_EQ(sums.size(), 16);
  EXPECT_EQ(spec.valid_prefix(bytes, sums), 2000);
  bytes[1100] ^= 1;
  EXPECT_EQ(spec.valid_prefix(bytes, sums), 1024);
  EXPECT_THROW(spec.verify(bytes, sums, 0), Error);
}

}  // namespace
}  // namespace dassie::test
