// The manual's commands, as typed. A Host has the default ports free.
#include "common/text.h"
#include "tests/access/hosts.h"
#include "tests/cluster/checks.h"

namespace dassie::test {
namespace {

struct Listing {
  std::string language;
  std::string text;
};

std::vector<Listing> listings_in(const std::string& page) {
  const std::string text = read_file(source_root() / page);
  std::vector<Listing> listings;
  bool is_inside = false;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("```")) {
      is_inside = !is_inside;
      if (is_inside) listings.push_back({std::string(line.substr(3))});
    } else if (is_inside) {
      (listings.back().text += line) += '\n';
    }
  }
  return listings;
}

class Manual : public testing::Test {
 protected:
  Switch network;
  Host host{network, "0.1"};
};

TEST_F(Manual, TheTutorialPrintsWhatItSays) {
  std::string printed;
  int compared = 0;
  for (const auto& [language, text] : listings_in("docs/tutorial.md")) {
    if (language == "sh") {
      printed = host.sh(text);
    } else {
      EXPECT_EQ(printed, text);
      ++compared;
    }
  }
  EXPECT_EQ(compared, 4);
  EXPECT_EQ(printed, "Dassie has stopped.\n");
}

TEST_F(Manual, TheReadmesJobCountsAsItsExampleDoes) {
  const std::vector<Listing> listings = listings_in("README.md");
  write_file(host.work() / "job.cc", listings.at(2).text);
  const std::string printed = host.sh("cp \"$SOURCE/README.md\" .\n" + listings.at(1).text);
  const std::string counts =
      host.sh("dassie start >&2; dassie run job.cc /in own; dfs -cat 'own/*'");
  EXPECT_THAT(counts, HasSubstr("\nC++23.\t1\n"));
  EXPECT_THAT(printed, HasSubstr(counts));
}

TEST_F(Manual, HadoopsNamesRunItsWordCount) {
  EXPECT_THAT(host.sh(listings_in("docs/hadoop-commands.md").at(0).text),
              HasSubstr("Bye\t1\nHello\t1\nWorld\t2\nThe namenode has stopped.\n"));
}

}  // namespace
}  // namespace dassie::test
