#include "client/codec/codec.h"
#include "client/memory_streams.h"
#include "client/sequence_file/reader.h"
#include "client/sequence_file/writer.h"
#include "tests/cluster/checks.h"

namespace dassie::test {
namespace {

constexpr size_t kNoLimit = size_t{1} << 30;

class EachCodec : public testing::TestWithParam<std::string> {
 protected:
  const Codec& codec = codec_named(GetParam());
};

TEST_P(EachCodec, ReadsStreamsThatFollowOneAnother) {
  const std::string noise = seeded_bytes(700'000);
  const std::string zeros(900'000, '\0');
  const std::string packed =
      codec.compress_all(noise) + codec.compress_all("") + codec.compress_all(zeros);
  EXPECT_LT(packed.size(), 800'000);
  EXPECT_TRUE(codec.decompress_all(packed, kNoLimit) == noise + zeros);
  EXPECT_EQ(codec.decompress_all("", kNoLimit), "");
}

TEST_P(EachCodec, RefusesWhatIsCutShortOrNotItsOwn) {
  const std::string packed = codec.compress_all(seeded_bytes(300));
  for (size_t size = 1; size < packed.size(); ++size) {
    // These streams start with zeros, which alone may pass for padding.
    if (packed.find_first_not_of('\0') >= size) continue;
    EXPECT_THROW(codec.decompress_all(packed.substr(0, size), kNoLimit), Error) << size;
  }
  EXPECT_THROW(codec.decompress_all("plain text, not compressed\n", kNoLimit), Error);
}

INSTANTIATE_TEST_SUITE_P(, EachCodec,
                         testing::Values("gzip", "deflate", "bzip2", "zstd", "snappy", "lz4"),
                         [](const auto& test) { return test.param; });

TEST(Gzip, IgnoresZerosAfterTheEnd) {
  const Codec& gzip = codec_named("gzip");
  EXPECT_EQ(gzip.decompress_all(gzip.compress_all("text") + std::string(100, '\0'), kNoLimit),
            "text");
}

std::vector<std::string> keys_in_splits(const std::string& bytes, uint64_t split_size) {
  std::vector<std::string> keys;
  for (uint64_t start = 0; start < bytes.size(); start += split_size) {
    MemorySource file(bytes);
    sequence_file::Reader reader(file, file, start, start + split_size);
    while (const auto record = reader.next())
      sequence_file::append_as_text(keys.emplace_back(), reader.key_type(), record->key,
                                    sequence_file::BytesAs::kThemselves);
  }
  return keys;
}

TEST(SequenceFile, GivesEachRecordToOneSplit) {
  for (const auto& [codec, has_blocks] : {std::pair<const Codec*, bool>{nullptr, false},
                                          {&codec_named("lz4"), false},
                                          {&codec_named("zstd"), true}}) {
    MemorySink file;
    sequence_file::Writer writer(file, codec, has_blocks);
    std::vector<std::string> keys;
    for (int number = 0; number < 3000; ++number)
      writer.write({Writable::kText, keys.emplace_back(std::to_string(number))},
                   {Writable::kBytes, seeded_bytes(1000, number)});
    writer.close();
    for (const uint64_t split_size :
         {size_t{9'973}, size_t{102'400}, size_t{1'000'003}, file.bytes.size()})
      EXPECT_TRUE(keys_in_splits(file.bytes, split_size) == keys) << split_size;
    EXPECT_THROW(keys_in_splits(file.bytes.substr(0, file.bytes.size() - 100), kNoLimit), Error);
  }
}

}  // namespace
}  // namespace dassie::test
