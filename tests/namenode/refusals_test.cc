// Where Dassie differs from HDFS on purpose. tests/interop compares all the rest.
#include "tests/client/hdfs_files.h"
#include "tests/cluster/test_cluster.h"

namespace dassie::test {
namespace {

class Refusals : public testing::Test {
 protected:
  TestCluster cluster;
  FileSystem& fs = cluster.fs();
  Client other{cluster.config(), "stranger"};
  FileSystem& stranger = other.path("/").fs();
};

TEST_F(Refusals, KeepARenameFromReplacingAnothersFileInAStickyDirectory) {
  put(fs, "/shared/theirs", "theirs");
  fs.set_mode("/shared", 01777);
  put(stranger, "/shared/mine", "mine");
  EXPECT_THAT([&] { stranger.rename("/shared/mine", "/shared/theirs", Existing::kReplace); },
              fails_with(ErrorKind::kAccessDenied, "sticky"));
  EXPECT_TRUE(holds(fs, "/shared/theirs", "theirs"));
}

TEST_F(Refusals, DoNotTellWhichFilesAPrivateDirectoryHolds) {
  put(fs, "/private/present", "");
  fs.set_mode("/private", 0700);
  for (const char* path : {"/private/present", "/private/absent"})
    EXPECT_THAT([&] { stranger.open(path); }, fails_with(ErrorKind::kAccessDenied));
}

TEST_F(Refusals, ByANameQuotaChangeNothing) {
  put(fs, "/limited/file", "old");
  fs.set_quotas("/limited", 3, std::nullopt);
  EXPECT_THAT([&] { fs.make_directory("/limited/a/b"); }, fails_with(ErrorKind::kNameQuota));
  EXPECT_FALSE(fs.status("/limited/a"));

  fs.set_quotas("/limited", 1, std::nullopt);
  EXPECT_THAT([&] { fs.create("/limited/file", {.overwrite = true}); },
              fails_with(ErrorKind::kNameQuota));
  EXPECT_TRUE(holds(fs, "/limited/file", "old"));
}

TEST_F(Refusals, ByASpaceQuotaSpareWhatFreesSpace) {
  put(fs, "/limited/file", "0123456789");
  put(fs, "/smaller", "abcde");
  fs.set_quotas("/limited", std::nullopt, 2);
  EXPECT_THAT([&] { fs.append("/limited/file"); }, fails_with(ErrorKind::kSpaceQuota));

  fs.rename("/smaller", "/limited/file", Existing::kReplace);
  fs.truncate("/limited/file", 3);
  ASSERT_TRUE(eventually([&] { return fs.is_closed("/limited/file"); }));
  EXPECT_TRUE(holds(fs, "/limited/file", "abc"));
}

}  // namespace
}  // namespace dassie::test
