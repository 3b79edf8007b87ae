#include <future>
#include <random>

#include "common/bytes.h"
#include "common/error.h"
#include "tests/client/hdfs_files.h"
#include "tests/cluster/test_cluster.h"

namespace dassie::test {
namespace {

constexpr uint64_t kBlock = kMiB;

/// The parameter says whether replicas are read from their files, or over TCP.
class HdfsRead : public testing::TestWithParam<const char*> {
 protected:
  TestCluster cluster{{.settings = {{"dassie.client.local-reads", GetParam()}}}};
  FileSystem& fs = cluster.fs();
};

TEST_P(HdfsRead, StartsOnABlockBoundaryAndAtTheEnd) {
  for (const uint64_t length : {2 * kBlock, 2 * kBlock + 1, 2 * kBlock + 70'000}) {
    const std::string data = seeded_bytes(length);
    put(fs, "/file", data, {.overwrite = true, .block_size = kBlock});
    const auto reader = fs.open("/file");
    for (const uint64_t offset : {kBlock - 1, kBlock, kBlock + 1, 2 * kBlock, length}) {
      SCOPED_TRACE(fmt::format("from {} of {}", offset, length));
      EXPECT_TRUE(
          holds(fs, "/file", data.substr(offset), {.offset = offset, .expected_length = 1}));
      reader->seek(offset);
      EXPECT_TRUE(reader->read_to_end() == data.substr(offset));
      std::string buffer(600, '\0');
      buffer.resize(reader->read_at(offset, buffer));
      EXPECT_EQ(buffer, data.substr(offset, 600));
    }
  }
}

TEST_P(HdfsRead, GivesEachThreadItsOwnRange) {
  const std::string data = seeded_bytes(5 * kBlock + 333);
  put(fs, "/file", data, {.block_size = kBlock});
  const auto reader = fs.open("/file", {.expected_length = 1});

  const auto count_wrong_reads = [&](uint64_t seed) {
    std::mt19937_64 random(seed);
    int wrong = 0;
    for (int count = 0; count < 200; ++count) {
      const uint64_t offset = random() % data.size();
      std::string buffer(random() % 200'000, '\0');
      const std::string expected = data.substr(offset, buffer.size());
      buffer.resize(reader->read_at(offset, buffer));
      if (buffer != expected) ++wrong;
    }
    return wrong;
  };
  std::array<std::future<int>, 8> threads;
  uint64_t seed = 0;
  for (auto& thread : threads) thread = std::async(std::launch::async, count_wrong_reads, ++seed);
  EXPECT_TRUE(reader->read_to_end() == data);
  for (auto& thread : threads) EXPECT_EQ(thread.get(), 0);
}

TEST_P(HdfsRead, SeesWhatWasFlushedAndKeepsItsLength) {
  const std::string data = seeded_bytes(2 * kBlock + 100);
  const auto writer = fs.create("/file", {.block_size = kBlock});
  uint64_t flushed = 0;
  // Inside a chunk, at its end, past the size of a small replica, and around a block's end.
  for (const uint64_t length : std::initializer_list<uint64_t>{
           0, 1, 100, 512, 65'536, 65'537, 70'001, kBlock, kBlock + 1, data.size()}) {
    const auto earlier = fs.open("/file");
    writer->write(std::string_view(data).substr(flushed, length - flushed));
    writer->hflush();
    EXPECT_TRUE(holds(fs, "/file", data.substr(0, length)));
    EXPECT_TRUE(earlier->read_to_end() == data.substr(0, flushed)) << flushed;
    flushed = length;
  }
  EXPECT_FALSE(fs.is_closed("/file"));
}

TEST_P(HdfsRead, FollowsAWriterThatKeepsFlushingOneChunk) {
  const std::string data = seeded_bytes(90'000);
  const auto writer = fs.create("/file");
  writer->write(data.substr(0, 70'000));
  auto writing = std::async(std::launch::async, [&] {
    for (size_t offset = 70'000; offset < data.size(); offset += 5) {
      writer->write(data.substr(offset, 5));
      writer->hflush();
    }
    writer->close();
  });
  for (std::string seen; seen.size() < data.size();) {
    seen = fs.open("/file")->read_to_end();
    ASSERT_TRUE(data.starts_with(seen)) << seen.size();
  }
  writing.get();
}

TEST_P(HdfsRead, NeverMixesAFileWithItsReplacement) {
  put(fs, "/file", seeded_bytes(3 * kBlock, 1), {.block_size = kBlock});
  const auto reader = fs.open("/file", {.expected_length = 1});
  put(fs, "/file", seeded_bytes(3 * kBlock, 2), {.overwrite = true, .block_size = kBlock});
  reader->seek(kBlock);
  EXPECT_THAT([&] { reader->read_to_end(); }, fails_with(ErrorKind::kIo, "was replaced"));
}

INSTANTIATE_TEST_SUITE_P(Locally, HdfsRead, testing::Values("true", "false"));

TEST(HdfsLocalRead, NeedsNoDatanodeToReturnToAnyOfManyBlocks) {
  TestCluster cluster;
  const std::string data = seeded_bytes(40 * kBlock);
  put(cluster.fs(), "/file", data, {.block_size = kBlock});
  const auto reader = cluster.fs().open("/file");
  std::string byte(1, '\0');
  for (uint64_t end = data.size(); end > 0; end -= kBlock) reader->read_at(end - 1, byte);
  cluster.kill("datanode-1");
  EXPECT_TRUE(reader->read_to_end() == data);
}

TEST(HdfsLargeFile, GoesPast4GiB) {
  constexpr uint64_t kPieces = 4097;
  TestCluster cluster;
  FileSystem& fs = cluster.fs();
  std::string piece = seeded_bytes(kMiB);
  const auto writer = fs.create("/large");
  for (uint64_t index = 0; index < kPieces; ++index) {
    store_big_endian(piece.data(), index);
    writer->write(piece);
  }
  writer->close();
  append(fs, "/large", "end");

  EXPECT_EQ(fs.summarize("/large").length, kPieces * kMiB + 3);
  EXPECT_EQ(fs.locate("/large").back().offset, 4096 * kMiB);
  const auto reader = fs.open("/large");
  std::string buffer(kMiB, '\0');
  for (uint64_t index = 0; index < kPieces; ++index) {
    store_big_endian(piece.data(), index);
    ASSERT_EQ(reader->read_fully(buffer), kMiB);
    ASSERT_TRUE(buffer == piece) << index;
  }
  EXPECT_EQ(reader->read_to_end(), "end");
  EXPECT_TRUE(holds(fs, "/large", piece + "end", {.offset = 4096 * kMiB}));
}

}  // namespace
}  // namespace dassie::test
