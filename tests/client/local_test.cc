#include "client/local.h"

#include "tests/client/hdfs_files.h"

namespace dassie::test {
namespace {

TEST(LocalFileSystem, DoesNotMeasureWhatIsMissing) {
  const TemporaryDirectory folder;
  const std::string missing = folder.path() / "missing";
  const auto fs = make_local_file_system();
  EXPECT_THAT([&] { fs->summarize(missing); }, fails_with(ErrorKind::kNotFound, missing));
  EXPECT_THAT([&] { fs->space(missing); }, fails_with(ErrorKind::kNotFound, missing));
}

}  // namespace
}  // namespace dassie::test
