#include <future>

#include "common/error.h"
#include "tests/client/hdfs_files.h"
#include "tests/cluster/test_cluster.h"

namespace dassie::test {
namespace {

std::vector<std::string> names_in(FileSystem& fs, const std::string& directory) {
  std::vector<std::string> names;
  fs.list(directory, Locations::kOmit,
          [&](const FileStatus& entry) { names.push_back(entry.name); });
  return names;
}

TEST(Names, ComeBackAsTheyWereGiven) {
  TestCluster cluster;
  FileSystem& fs = cluster.fs();
  // In the order of their bytes.
  const std::vector<std::string> names{" a b ", "%", "%20", "a+b", "k=v", "数据"};
  for (const std::string& name : names) put(fs, fmt::format("/names/{0}/{0}", name), name);

  EXPECT_EQ(names_in(fs, "/names"), names);
  for (const std::string& name : names) {
    const Path path = cluster.client().path(fmt::format("{0}/names/{1}/{1}", cluster.uri(), name));
    EXPECT_TRUE(holds(path.fs(), path.absolute(), name));
  }
}

TEST(Names, WithAColonAreRefusedByName) {
  TestCluster cluster;
  FileSystem& fs = cluster.fs();
  put(fs, "/file", "");
  const auto refuses = fails_with(ErrorKind::kInvalidPath, "/at/12:30: HDFS allows no colon");
  EXPECT_THAT([&] { fs.create("/at/12:30"); }, refuses);
  EXPECT_THAT([&] { fs.make_directory("/at/12:30"); }, refuses);
  EXPECT_THAT([&] { fs.rename("/file", "/at/12:30", Existing::kRefuse); }, refuses);
  EXPECT_FALSE(fs.status("/at"));
}

TEST(Names, ByInodeGiveNoWayPastADirectorysMode) {
  TestCluster cluster;
  FileSystem& fs = cluster.fs();
  put(fs, "/private/file", "text");
  const std::string by_inode =
      fmt::format("/.reserved/.inodes/{}", fs.status("/private/file").value_or(FileStatus()).id);
  Client stranger(cluster.config(), "stranger");
  EXPECT_TRUE(holds(stranger.path("/").fs(), by_inode, "text"));

  fs.set_mode("/private", 0700);
  EXPECT_THAT([&] { stranger.path("/").fs().open(by_inode); },
              fails_with(ErrorKind::kAccessDenied));
  fs.remove("/private", Recursion::kWholeTree);
  EXPECT_THAT([&] { fs.open(by_inode); }, fails_with(ErrorKind::kNotFound));
}

TEST(Listing, Of100000FilesIsWholeAndHasLocations) {
  constexpr size_t kFiles = 100'000;
  constexpr size_t kThreads = 50;
  TestCluster cluster;
  FileSystem& fs = cluster.fs();
  const auto is_empty = [](size_t index) { return index % 7 != 0; };
  const auto make_files = [&](size_t first) {
    for (size_t index = first; index < kFiles; index += kThreads)
      put(fs, fmt::format("/many/{:06}", index), is_empty(index) ? "" : "x");
  };
  std::array<std::future<void>, kThreads> threads;
  size_t count = 0;
  for (auto& thread : threads) thread = std::async(std::launch::async, make_files, count++);
  for (auto& thread : threads) thread.get();

  const std::vector<std::string> datanodes{cluster.datanode_address(1)};
  size_t listed = 0;
  size_t wrong = 0;
  fs.list("/many", Locations::kInclude, [&](const FileStatus& entry) {
    const bool is_located = entry.blocks.size() == 1 && entry.blocks[0].datanodes == datanodes;
    if (entry.name != fmt::format("{:06}", listed) || is_located == is_empty(listed)) ++wrong;
    ++listed;
  });
  EXPECT_EQ(listed, kFiles);
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(fs.summarize("/many").files, kFiles);

  EXPECT_TRUE(fs.remove("/many", Recursion::kWholeTree));
  EXPECT_TRUE(eventually([&] { return fs.space("/").used == 0; }));
}

}  // namespace
}  // namespace dassie::test
