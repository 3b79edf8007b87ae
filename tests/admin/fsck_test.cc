#include "common/bytes.h"
#include "tests/client/hdfs_files.h"
#include "tests/cluster/checks.h"
#include "tests/cluster/replicas.h"

namespace dassie::test {
namespace {

using testing::ContainsRegex;

class Fsck : public ScriptTest {
 protected:
  Fsck()
      : ScriptTest({.datanodes = 2,
                    .settings = {{"dfs.heartbeat.interval", "100ms"},
                                 {"dassie.namenode.datanode-dead-after", "2s"}}}) {}

  FileSystem& fs = cluster.fs();
};

TEST_F(Fsck, ListsFilesBlocksLocationsAndOpenFiles) {
  put(fs, "/tree/closed", seeded_bytes(kMiB + 5), {.block_size = kMiB});
  const auto writer = fs.create("/tree/open");
  writer->write("flushed");
  writer->hflush();
  const std::string report = sh("dassie fsck /tree -files -blocks -locations");
  EXPECT_THAT(
      report,
      testing::StartsWith(
          "/tree <dir>\n/tree/closed 1048581 bytes, replicated: replication=2, 2 block(s)\n"));
  EXPECT_THAT(report, ContainsRegex("\n1\\. BP-.*:blk_[0-9_]* len=5 Live_repl=2 \\[127"));
  EXPECT_THAT(report, HasSubstr(cluster.datanode_address(2)));
  EXPECT_THAT(report,
              ContainsRegex("Total files: +2\n Files being written: +1\n.*Total blocks: +2\n"));
  EXPECT_THAT(report, testing::EndsWith("The filesystem under path '/tree' is HEALTHY\n"));
  EXPECT_EQ(sh("dassie fsck -openforwrite | grep ^/ | cut -d' ' -f1,8"),
            "/tree/open OPENFORWRITE\n");
  EXPECT_THAT(sh("dassie fsck /tree/closed -racks"),
              HasSubstr("/default-rack/" + cluster.datanode_address(1)));
  EXPECT_THAT(run("dassie fsck /nothing"), exits_in_one_line(1, "/nothing"));
  EXPECT_THAT(run("dassie fsck / -bloks"), exits_in_one_line(2, "usage"));
}

TEST_F(Fsck, NamesCorruptFilesAndDeletesThemOnlyWhenAsked) {
  put(fs, "/rotten", seeded_bytes(kMiB));
  put(fs, "/sound", "sound");
  for (const int datanode : {1, 2}) flip_byte(replicas_on(cluster, datanode).at(0), 7);
  EXPECT_FALSE(holds("dfs -cat /rotten"));
  ASSERT_TRUE(comes_to_hold("! dassie fsck"));
  EXPECT_THAT(run("dassie fsck").out,
              ContainsRegex("/rotten: CORRUPT blk_.*Corrupt blocks: +1\n.*is CORRUPT\n"));
  EXPECT_THAT(run("dassie fsck -list-corruptfileblocks").out,
              ContainsRegex("^blk_[0-9]+\t/rotten\n.* has 1 CORRUPT files\n"));
  EXPECT_THAT(run("dassie fsck -delete").out, HasSubstr("Deleted /rotten\n"));
  EXPECT_TRUE(is_clean(cluster));
  EXPECT_EQ(sh("dfs -cat /sound"), "sound");
}

TEST_F(Fsck, DeletesNothingThatADeadDatanodeMayBringBack) {
  for (const char* path : {"/one", "/two"}) put(fs, path, path, {.replication = 1});
  cluster.kill("datanode-1");
  ASSERT_TRUE(comes_to_hold("! dassie fsck"));
  EXPECT_THAT(run("dassie fsck").out, ContainsRegex(": MISSING blk_.*Missing blocks: +1\n"));
  EXPECT_THAT(sh("dassie dfsadmin -report -dead"),
              ContainsRegex("Dead datanodes \\(1\\):\n\nName: " + cluster.datanode_address(1)));
  EXPECT_THAT(run("dassie fsck -delete"), exits_in_one_line(1, "is dead"));
  cluster.revive();
  EXPECT_EQ(sh("dfs -cat /one /two"), "/one/two");
}

}  // namespace
}  // namespace dassie::test
