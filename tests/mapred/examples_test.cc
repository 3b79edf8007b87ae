#include <fmt/core.h>

#include "tests/cluster/checks.h"

namespace dassie::test {
namespace {

class Example : public ScriptTest {
 protected:
  /// The output of a command that reads `in` and writes `out`.
  std::string result(const std::string& arguments, const std::string& input) const {
    write_file(cluster.work() / "in", input);
    return sh(fmt::format(
        "dfs -put -f in; dassie example {}; dfs -cat 'out/*'; dfs -rm -r out >/dev/null",
        arguments));
  }
};

TEST_F(Example, WordCountOrdersByBytesAndPassesAnyThrough) {
  EXPECT_EQ(result("wordcount in out", "b\ta\f中 caf\xe9 B\r\na\vb a"),
            "B\t1\na\t2\na\vb\t1\nb\t1\ncaf\xe9\t1\n中\t1\n");
}

TEST_F(Example, WordCountAgreesWithCoreutilsWhenItsTableOverflows) {
  EXPECT_EQ(
      sh(R"sh({ generate words 3000000 7; seq -f 'a-key-too-long-for-a-slot-%g' 50000; } >in; dfs -put in
    dassie example wordcount -D mapreduce.task.io.sort.mb=1 in out
    tr ' ' '\n' <in | LC_ALL=C sort | uniq -c | awk '{ print $2 "\t" $1 }' | cmp - <(dfs -cat 'out/*'))sh"),
      "");
}

TEST_F(Example, IdentityShowsOffsets) {
  EXPECT_EQ(result("identity in out",
                   "\xef\xbb\xbf"
                   "ab\r\n\ncd\re"),
            "0\tab\n7\t\n8\tcd\n11\te\n");
}

TEST_F(Example, SortKeepsEqualKeysInOrder) {
  EXPECT_EQ(result("sort in out", "b\t2\nab c\nb\t1\t0\nab\tz\n"),
            "ab\tz\nab c\t\nb\t2\nb\t1\t0\n");
}

TEST_F(Example, MaxPerYearComparesNumbers) {
  EXPECT_EQ(result("maxperyear in out", "1950 -11\n1949 9\n\n1950 -3\n1949 100\n"),
            "1949\t100\n1950\t-3\n");
}

TEST_F(Example, AverageWeighsSplitsByTheirCounts) {
  EXPECT_EQ(result("average -D mapreduce.input.fileinputformat.split.maxsize=8 in out",
                   "a 1\na 2\nb 5\na 6.75\n"),
            "a\t3.25\nb\t5.0\n");
}

TEST_F(Example, GrepChainsTwoJobsAndLeavesNothingBetween) {
  EXPECT_EQ(result("grep in out 'dfs[a-z.]+'", "dfs.a dfs.b\nx dfs.b dfs\n"),
            "2\tdfs.b\n1\tdfs.a\n");
  EXPECT_EQ(result(R"(grep in out '=(\w*\t?)' 1)", "a=x\t b=x\t c=y\n"), "2\tx\t\n1\ty\n");
  EXPECT_EQ(sh("dfs -ls -C"), "in\n");
  EXPECT_THAT(run("dassie example grep in out '('"), exits(2, "malformed"));
}

TEST_F(Example, OlderNamesOfSettingsWorkAndYieldToTheDriver) {
  EXPECT_EQ(result("grep -D mapred.reduce.tasks=4 in out '[a-z]'", "abbcccdddd\n"),
            "4\td\n3\tc\n2\tb\n1\ta\n");
  EXPECT_EQ(sh(R"sh(dassie example wordcount -D mapred.reduce.tasks=4 in counts
    dassie example teragen -D mapred.map.tasks=3 9 rows
    for out in counts rows; do dfs -ls -C "$out/part-*" | wc -l; done)sh"),
            "4\n3\n");
}

TEST_F(Example, InvertedIndexNamesTheFiles) {
  EXPECT_EQ(
      sh(R"sh(mkdir in; echo hello tom hello >in/a.txt; echo hello jerry >in/b.txt; dfs -put in
    dassie example invertedindex in out; dfs -cat 'out/*')sh"),
      "hello\ta.txt-->2 b.txt-->1\njerry\tb.txt-->1\ntom\ta.txt-->1\n");
}

TEST_F(Example, FriendsCountsThoseInCommon) {
  EXPECT_EQ(result("friends in out", "a b c\nd b c\nb c a\ne d\n"), "a\td\t2\nb\te\t1\nc\te\t1\n");
}

TEST_F(Example, HitsCountsUrls) {
  const std::string line =
      R"(192.0.2.1 - - [04/Jan/2020:10:00:00 +0000] "GET {} HTTP/1.1" 200 5 "-" "curl")"
      "\n";
  const auto request = [&](const char* url) { return fmt::format(fmt::runtime(line), url); };
  EXPECT_EQ(result("hits in out", request("/b") + request("/a?x=1") + "junk\n" + request("/b")),
            "/a?x=1\t1\n/b\t2\n");
}

TEST_F(Example, JoinPairsEachLeftRowWithEachRight) {
  sh(R"sh(printf '2\tpen\n1\tink\n1\tnib\n4\tcup\n' | dfs -put - orders)sh");
  EXPECT_EQ(result("join in orders out", "1\tada\n3\tcy\n2\tbo\n2\tbea\n"),
            "1\tada\tink\n1\tada\tnib\n2\tbo\tpen\n2\tbea\tpen\n");
}

TEST_F(Example, TerasortSortsWhatTeragenWritesAndTeravalidateCanTell) {
  sh(R"sh(dassie example teragen -D mapreduce.job.maps=3 50000 rows
    dassie example terasort -D mapreduce.job.reduces=3 rows sorted
    dassie example teravalidate rows before; dassie example teravalidate sorted after)sh");
  EXPECT_EQ(sh("dfs -cat 'sorted/*' | wc -c; dfs -cat 'before/*' | grep -c ^error"),
            "5000000\n3\n");
  EXPECT_EQ(sh("dfs -cat 'after/*'"), sh("dfs -cat 'before/*' | grep ^checksum"));
}

TEST_F(Example, InPythonCountsWords) {
  EXPECT_EQ(sh(R"sh(printf 'b a\r\ncaf\xe9 b' | dfs -put - in; cd "$SOURCE/examples/python"
    dassie streaming -files mapper.py,reducer.py -mapper mapper.py -reducer reducer.py -input in -output out
    dfs -cat out/part-00000)sh"),
            "a\t1\nb\t2\ncaf\xe9\t1\n");
}

TEST_F(Example, RefuseLinesThatTheyWouldMisread) {
  sh(R"sh(printf '1990 1\n1991 1 200\n' | dfs -put - spaced; echo 1990,3 | dfs -put - commas; echo 1990 3.5 | dfs -put - real)sh");
  EXPECT_THAT(run("dassie example maxperyear spaced out"),
              exits(1, "at byte 7: '1991 1 200' is not 2 fields"));
  EXPECT_THAT(run("dassie example maxperyear real out"), exits(1, "'3.5' is not a whole number"));
  EXPECT_THAT(run("dassie example average commas out"), exits(1, "'1990,3' is not 2 fields"));
  EXPECT_THAT(run("dassie example join commas commas out"), exits(1, "no tab"));
  EXPECT_THAT(run("dassie example friends commas out"), exits(1, "only spaces"));
}

}  // namespace
}  // namespace dassie::test
