// Programs that people point at HDFS.
#include <gmock/gmock.h>

#include "common/bytes.h"
#include "common/error.h"
#include "common/user.h"
#include "tests/interop/hadoop.h"

namespace dassie::test {
namespace {

TEST(Spark, WritesAndReadsPartitionedParquetAndText) {
  const TestCluster cluster;
  EXPECT_EQ(cluster.output_of(fmt::format(R"sh(
    source "$SOURCE/scripts/lib/packages.sh"
    export SPARK_LOCAL_IP=127.0.0.1
    export JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 SPARK_LOCAL_DIRS=$PWD
    PATH=$cache/pyspark/bin:$PATH python "$SOURCE/tests/interop/clients/spark_job.py" {}/spark)sh",
                                          cluster.uri())),
            "50% 14999950000\n"
            "a b 14999850000\n"
            "北京 15000050000\n"
            "damaged rows 0\n"
            "lines 300000\n"
            "lost lines 0\n");
  EXPECT_EQ(cluster.output_of("dfs -ls -C /spark/parquet"),
            "/spark/parquet/_SUCCESS\n"
            "/spark/parquet/place=50%25\n"
            "/spark/parquet/place=a b\n"
            "/spark/parquet/place=北京\n");
  EXPECT_EQ(cluster.output_of("dfs -cat '/spark/text/*/part-*' | wc -l"), "300000\n");
}

TEST(Rclone, SyncsAndChecksATree) {
  const TestCluster cluster({.datanodes = 3, .settings = {{"dfs.blocksize", "1m"}}});
  const std::filesystem::path tree = cluster.work() / "tree";
  write_file(tree / "empty", "");
  write_file(tree / "one block", seeded_bytes(kMiB, 1));
  write_file(tree / "deep/er/数据 50%+=", seeded_bytes(3 * kMiB + 7, 2));
  for (size_t index = 0; index < 50; ++index)
    write_file(tree / "small" / std::to_string(index), seeded_bytes(index * 100, index));
  const auto with_rclone = [&](const std::string& script) {
    return cluster.run(fmt::format(R"sh(
      set -e
      export RCLONE_CONFIG=/dev/null RCLONE_RETRIES=1 RCLONE_LOW_LEVEL_RETRIES=1
      export RCLONE_HDFS_NAMENODE={} RCLONE_HDFS_USERNAME={}
      {})sh",
                                   cluster.uri().substr(cluster.uri().rfind('/') + 1), login_name(),
                                   script));
  };
  const std::string sync_and_compare = R"sh(
    rclone sync tree :hdfs:/tree
    rclone check --download tree :hdfs:/tree
    rm -rf by-dfs by-rclone
    dfs -get /tree by-dfs
    rclone sync :hdfs:/tree by-rclone
    diff -r tree by-dfs
    diff -r tree by-rclone)sh";

  const Outcome first = with_rclone(sync_and_compare);
  ASSERT_EQ(first.status, 0) << first;
  EXPECT_THAT(first.err, testing::HasSubstr("53 matching files"));

  write_file(tree / "one block", seeded_bytes(kMiB + 1, 3));
  std::filesystem::remove_all(tree / "small");
  EXPECT_THAT(with_rclone("rclone check tree :hdfs:/tree").err,
              testing::HasSubstr("51 differences found"));
  const Outcome second = with_rclone(sync_and_compare);
  ASSERT_EQ(second.status, 0) << second;
  EXPECT_THAT(second.err, testing::HasSubstr("3 matching files"));

  // Modification times have survived, so nothing is left to copy.
  EXPECT_THAT(with_rclone("rclone sync -v tree :hdfs:/tree").err,
              testing::HasSubstr("nothing to transfer"));
}

}  // namespace
}  // namespace dassie::test
