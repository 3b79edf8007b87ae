// Hadoop's Java client against Dassie.
#include <gmock/gmock.h>

#include <future>

#include "common/bytes.h"
#include "common/error.h"
#include "tests/interop/hadoop.h"

namespace dassie::test {
namespace {

TEST(JavaClient, PassesHadoopsContractSuitesAsApacheHdfsDoes) {
  const TestCluster cluster({.datanodes = 2, .settings = tiny_blocks()});
  // The file is the same program's output for Apache HDFS.
  EXPECT_EQ(with_hadoop(cluster, fmt::format("hadoop java -Duri={} RunSuites 2>&1", cluster.uri())),
            read_file(source_root() / "tests/interop/contract/expected.txt"));
}

class JavaClientOfRelease : public testing::TestWithParam<const char*> {};

TEST_P(JavaClientOfRelease, NeedsOnlyTheUri) {
  TestCluster cluster;
  EXPECT_EQ(with_hadoop(cluster, fmt::format("HADOOP_VERSION={} hadoop java EverydayUse {}",
                                             GetParam(), cluster.uri())),
            "open file: flushed\n"
            "renamed: flushed and longer\n"
            "first of the third block: 524288\n"
            "acl: [user:bin:r--, group::r--]\n"
            "colour: grey\n"
            "log: 18 bytes in 1 blocks on localhost\n"
            "numbers: 2621440 bytes in 3 blocks on localhost\n"
            "total: 2621458\n"
            "deleted: true, again: false\n");

  std::string numbers;
  for (uint32_t number = 0; number < kMiB * 5 / 8; ++number) append_big_endian(numbers, number);
  EXPECT_TRUE(cluster.output_of("dfs -cat work/numbers") == numbers);
}

INSTANTIATE_TEST_SUITE_P(Hadoop, JavaClientOfRelease, testing::Values("2.10.2", "3.4.2", "3.5.0"));

TEST(JavaClient, AppendsOnOneDatanodeWithTheExportedSettings) {
  const TestCluster cluster;
  EXPECT_EQ(with_hadoop(cluster, R"sh(
    eval "$(dassie env)"
    echo one | hadoop fs -put - usual
    echo one | dfs -D dfs.replication=3 -put - asks-for-three
    for file in usual asks-for-three; do echo two | hadoop fs -appendToFile - $file; done
    dfs -cat usual asks-for-three)sh"),
            "one\ntwo\none\ntwo\n");
}

TEST(JavaClient, AppendsWithAnotherChecksumType) {
  TestCluster cluster;
  const std::string data = seeded_bytes(200'000);
  write_file(cluster.work() / "head", data.substr(0, 70'001));
  write_file(cluster.work() / "tail", data.substr(70'001));
  with_hadoop(cluster, R"sh(
    eval "$(dassie env)"
    dfs -put head /file
    hadoop fs -D dfs.checksum.type=CRC32 -appendToFile tail /file
    hadoop fs -cat /file | cmp - <(cat head tail))sh");
  EXPECT_TRUE(cluster.fs().open("/file")->read_to_end() == data);
}

TEST(JavaClient, ReplacesADatanodeThatDiesInItsPipeline) {
  TestCluster cluster({.datanodes = 4});
  FileSystem& fs = cluster.fs();
  const std::string data = seeded_bytes(kMiB + 10);
  write_file(cluster.work() / "data", data);
  auto writer = std::async(std::launch::async, [&] {
    with_hadoop(cluster, fmt::format("hadoop java SlowWriter data {}/file", cluster.uri()));
  });
  EXPECT_TRUE(eventually(
      [&] { return fs.status("/file") && fs.open("/file")->length() == data.size() / 2; }));

  const std::string victim = fs.locate("/file").at(0).datanodes.at(1);
  for (int number = 1; number <= 4; ++number) {
    if (cluster.datanode_address(number) == victim)
      cluster.kill(fmt::format("datanode-{}", number));
  }
  write_file(cluster.work() / "go-on", "");
  writer.get();

  const std::vector<std::string> holders = fs.locate("/file").at(0).datanodes;
  EXPECT_THAT(holders, testing::AllOf(testing::SizeIs(3), testing::Not(testing::Contains(victim))));
  for (const std::string& holder : holders) {
    const auto reader = fs.open("/file", {.preferred_datanode = holder});
    EXPECT_TRUE(reader->read_to_end() == data);
    EXPECT_EQ(reader->bytes_by_datanode().at(holder), data.size());
  }
}

TEST(JavaClient, HearsOfAbsentFeaturesAsFromAClusterThatDoesNotUseThem) {
  const TestCluster cluster;
  EXPECT_EQ(with_hadoop(cluster, "hadoop java AbsentFeatures " + cluster.uri()),
            "encryption zone: null\n"
            "any encryption zone: false\n"
            "key provider: null\n"
            "erasure coding: null\n"
            "token: null\n"
            "snapshottable: null\n"
            "snapshot: SnapshotException\n"
            "any cache pool: false\n"
            "any cache directive: false\n"
            "storage policy: HOT\n"
            "enclosing root: /\n"
            "raw path: true\n");
}

}  // namespace
}  // namespace dassie::test
