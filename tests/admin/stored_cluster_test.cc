// Clusters that earlier versions have stored. tests/admin/stored/make writes one.

#include <fmt/core.h>

#include "tests/cluster/checks.h"

namespace dassie::test {
namespace {

TEST(StoredCluster, OfEveryFormatOpensWhole) {
  size_t opened = 0;
  for (const std::filesystem::path& archive :
       std::filesystem::directory_iterator(source_root() / "tests/admin/stored")) {
    if (archive.extension() != ".zst") continue;
    const Sandbox sandbox;
    sandbox.output_of(fmt::format(
        "mkdir $DASSIE_HOME; tar -xf '{}' --no-same-owner -C $DASSIE_HOME; dassie start --port 0",
        archive.string()));
    EXPECT_EQ(sandbox.output_of("$SOURCE/tests/admin/stored/describe"),
              read_file(sandbox.home() / "description"))
        << archive;
    EXPECT_EQ(
        sandbox.output_of("echo more | dfs -appendToFile - /stored/small; dfs -cat /stored/small"),
        "small\nmore\n");
    ++opened;
  }
  EXPECT_GT(opened, 0);
}

}  // namespace
}  // namespace dassie::test
