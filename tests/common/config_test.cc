#include "tests/cluster/checks.h"

namespace dassie::test {
namespace {

Config from_xml(const std::string& text) {
  const TemporaryDirectory folder;
  write_file(folder.path() / "core-site.xml", text);
  Config config;
  config.add_directory(folder.path());
  return config;
}

TEST(Config, KeepsTheLaterValueUnderAnOldAndAPresentName) {
  Config config;
  for (const char* assignment : {"mapreduce.job.reduces=2", "mapred.reduce.tasks=3"})
    config.assign(assignment);
  EXPECT_EQ(config.find("mapreduce.job.reduces"), "3");
  config.assign("mapreduce.job.reduces=4");
  EXPECT_EQ(config.find("mapreduce.job.reduces"), "4");
  EXPECT_EQ(config.find("mapred.reduce.tasks"), "4");
}

TEST(Config, ReadsAFileSavedOnWindows) {
  const Config config = from_xml(
      "\xef\xbb\xbf<?xml version=\"1.0\"?>\r\n<configuration>\r\n\r\n<property>\r\n"
      "<name> dfs.blocksize </name>\r\n<value>\r\n2m\r\n</value>\r\n</property></configuration>");
  EXPECT_EQ(config.get_size("dfs.blocksize", 0), 2 << 20);
}

TEST(Config, KeepsMarkupInValuesAsText) {
  Config config;
  config.assign("key=<a>&amp;=\"b\"");
  EXPECT_EQ(from_xml(config.to_xml()).find("key"), "<a>&amp;=\"b\"");
}

TEST(Config, ExpandsReferences) {
  Config config;
  config.set("host", "rock");
  config.set("uri", "hdfs://${host}:${unknown}");
  EXPECT_EQ(config.find("uri"), "hdfs://rock:${unknown}");
}

TEST(Config, NamesWhatIsMalformed) {
  Config config;
  config.set("dfs.blocksize", "large");
  EXPECT_THAT(error_of([&] { config.get_size("dfs.blocksize", 0); }), HasSubstr("dfs.blocksize"));
  EXPECT_THAT(error_of([] { from_xml("<configuration><property>"); }), HasSubstr("core-site.xml"));
}

}  // namespace
}  // namespace dassie::test
