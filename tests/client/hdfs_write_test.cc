#include <csignal>

#include "common/bytes.h"
#include "common/error.h"
#include "common/user.h"
#include "tests/client/hdfs_files.h"
#include "tests/cluster/test_cluster.h"

namespace dassie::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::Field;

constexpr uint64_t kBlock = kMiB;

TEST(HdfsAppend, Takes2000SmallOnesFromTwoClientsInTurn) {
  TestCluster cluster;
  Client other(cluster.config(), login_name());
  const std::array clients{&cluster.fs(), &other.path("/").fs()};
  put(cluster.fs(), "/log", "");
  std::string expected;
  for (size_t count = 0; count < 2000; ++count) {
    const std::string record = fmt::format("{:04}", count);
    append(*clients.at(count % 2), "/log", record);
    expected += record;
  }
  EXPECT_EQ(cluster.fs().summarize("/log").length, 8000);
  EXPECT_TRUE(holds(cluster.fs(), "/log", expected));
}

TEST(HdfsAppend, FillsTheLastBlockAfterAShortMiddleOne) {
  TestCluster cluster({.datanodes = 3});
  FileSystem& fs = cluster.fs();
  const std::string data = seeded_bytes(3 * kBlock);
  put(fs, "/file", data.substr(0, kBlock + 700), {.block_size = kBlock});
  put(fs, "/part", data.substr(kBlock + 700, 300), {.block_size = kBlock});
  fs.concat("/file", {"/part"});

  append(fs, "/file", data.substr(kBlock + 1000));

  const auto length = &BlockLocation::length;
  EXPECT_THAT(fs.locate("/file"), ElementsAre(Field(length, kBlock), Field(length, 700),
                                              Field(length, kBlock), Field(length, kBlock - 700)));
  EXPECT_TRUE(holds(fs, "/file", data));
  EXPECT_TRUE(holds(fs, "/file", data.substr(kBlock + 699), {.offset = kBlock + 699}));
}

TEST(HdfsAppend, KeepsTheBlocksChecksumsWhateverTheClientUses) {
  TestCluster cluster({.datanodes = 2});
  FileSystem& fs = cluster.fs();
  const std::string data = seeded_bytes(40'001 * 4);
  put(fs, "/whole", data);
  put(fs, "/file", data.substr(0, 40'001));

  size_t length = 40'001;
  for (const auto& [type, chunk] :
       {std::pair{"CRC32", "512"}, {"CRC32C", "128"}, {"NULL", "512"}}) {
    Config config = cluster.config();
    config.set("dfs.checksum.type", type);
    config.set("dfs.bytes-per-checksum", chunk);
    Client other(config, login_name());
    append(other.path("/").fs(), "/file", data.substr(length, 40'001));
    length += 40'001;
    EXPECT_TRUE(holds(fs, "/file", data.substr(0, length))) << type;
  }
  EXPECT_EQ(fs.checksum("/file").bytes, fs.checksum("/whole").bytes);
}

TEST(HdfsAppend, GoesOnFromWhereATruncationCut) {
  TestCluster cluster({.datanodes = 3});
  FileSystem& fs = cluster.fs();
  std::string data = seeded_bytes(2 * kBlock + 5);
  put(fs, "/file", data, {.block_size = kBlock});
  for (const uint64_t length : {kBlock + 100'001, kBlock, uint64_t{77}, uint64_t{0}}) {
    EXPECT_EQ(fs.truncate("/file", length), length % kBlock == 0);
    ASSERT_TRUE(eventually([&] { return fs.is_closed("/file"); }));
    append(fs, "/file", "more");
    data.resize(length);
    data += "more";
    EXPECT_TRUE(holds(fs, "/file", data));
  }
}

TEST(HdfsLease, OutlastsTheSoftLimitWhileTheWriterIsIdle) {
  TestCluster cluster({.datanodes = 2,
                       .settings = {{"dassie.namenode.lease-soft-limit", "2s"},
                                    {"dfs.client.socket-timeout", "2s"}}});
  Client rival(cluster.config(), login_name());
  const auto writer = cluster.fs().create("/file");
  writer->write("before ");
  writer->hflush();

  const Instant end = SteadyClock::now() + 5s;
  EXPECT_TRUE(eventually([&] {
    EXPECT_THAT([&] { rival.path("/").fs().append("/file"); },
                fails_with(ErrorKind::kAlreadyBeingCreated));
    return SteadyClock::now() > end || HasFailure();
  }));

  writer->write("after");
  writer->close();
  EXPECT_TRUE(holds(cluster.fs(), "/file", "before after"));
  EXPECT_EQ(cluster.fs().locate("/file").at(0).datanodes.size(), 2);
}

TEST(HdfsLease, RecoveryKeepsTheFlushedBytesAndShutsTheWriterOut) {
  TestCluster cluster({.datanodes = 3});
  FileSystem& fs = cluster.fs();
  Client old(cluster.config(), login_name());
  for (const size_t length : {0, 10, 100'001}) {
    const std::string data = seeded_bytes(length);
    const auto writer = old.path("/").fs().create("/file", {.overwrite = true});
    writer->write(data);
    writer->hflush();

    ASSERT_TRUE(eventually([&] { return fs.recover_lease("/file"); }));
    writer->write("too late");
    EXPECT_THROW(writer->close(), Error);
    append(fs, "/file", "next");
    EXPECT_TRUE(holds(fs, "/file", data + "next"));
  }
}

TEST(HdfsLease, OfTheNextWriterOutlivesTheOneThatWasShutOut) {
  TestCluster cluster;
  FileSystem& fs = cluster.fs();
  Client other(cluster.config(), login_name());
  for (FileSystem* successor : {&fs, &other.path("/").fs()}) {
    auto old = fs.create("/file", {.overwrite = true});
    old->write("old ");
    old->hflush();
    ASSERT_TRUE(eventually([&] { return fs.recover_lease("/file"); }));
    const auto next = successor->append("/file");

    old.reset();

    next->write("new");
    next->close();
    EXPECT_TRUE(holds(fs, "/file", "old new"));
  }
}

TEST(HdfsLease, EndsWithADroppedWriterWhoseFileWasRenamed) {
  TestCluster cluster;
  FileSystem& fs = cluster.fs();
  auto writer = fs.create("/from");
  fs.rename("/from", "/to", Existing::kRefuse);
  writer.reset();
  EXPECT_TRUE(fs.is_closed("/to"));
}

TEST(HdfsLease, OfAKilledWriterEndsAtTheHardLimit) {
  TestCluster cluster({.settings = {{"dassie.namenode.lease-soft-limit", "1s"},
                                    {"dfs.namenode.lease-hard-limit-sec", "2"}}});
  FileSystem& fs = cluster.fs();
  const std::string data = seeded_bytes(4 * kBlock);
  write_file(cluster.work() / "data", data);
  put(fs, "/file", "");
  const auto writer = cluster.start("(cat data; sleep infinity) | dfs -appendToFile - /file");
  ASSERT_TRUE(eventually([&] { return fs.open("/file")->length() >= kBlock; }));

  writer->signal(SIGKILL);

  ASSERT_TRUE(eventually([&] { return fs.is_closed("/file"); }));
  const uint64_t length = fs.summarize("/file").length;
  EXPECT_GE(length, kBlock);
  EXPECT_TRUE(holds(fs, "/file", data.substr(0, length)));
}

TEST(HdfsWriter, FollowsItsFileThroughARename) {
  TestCluster cluster;
  FileSystem& fs = cluster.fs();
  const std::string data = seeded_bytes(kBlock + 1);
  const auto moved = fs.create("/from/file", {.block_size = kBlock});
  fs.rename("/from", "/to", Existing::kRefuse);

  moved->write(data);
  moved->close();
  EXPECT_TRUE(holds(fs, "/to/file", data));
}

TEST(HdfsWriter, HearsThatItsFileWasDeletedAndBlamesNoDatanode) {
  TestCluster cluster;
  FileSystem& fs = cluster.fs();
  const auto writer = fs.create("/gone/open");
  writer->write("four");
  writer->hsync();
  put(fs, "/gone/witness", "closed");
  ASSERT_TRUE(eventually([&] { return fs.space("/").used == 10; }));

  fs.remove("/gone", Recursion::kWholeTree);
  ASSERT_TRUE(eventually([&] { return fs.space("/").used < 10; }));

  EXPECT_THAT([&] { writer->close(); }, fails_with(ErrorKind::kNotFound, "was deleted"));
  EXPECT_TRUE(eventually([&] { return fs.space("/").used == 0; }));
}

}  // namespace
}  // namespace dassie::test
