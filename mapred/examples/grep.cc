// Counts the matches of a regular expression, and lists the most frequent first. Two jobs in a row.
#include <dassie/mapred.h>
#include <re2/re2.h>

namespace {

struct MatchFinder {
  void setup(const dassie::Task& task) {
    pattern = std::make_shared<RE2>(task.settings().get("grep.pattern", ""));
    group = static_cast<int>(
        task.settings().get_integer("grep.group", 0, 0, pattern->NumberOfCapturingGroups()));
    found.resize(group + 1);
  }

  void operator()(std::string_view line, auto& out) {
    for (size_t start = 0;
         start <= line.size() &&
         pattern->Match(line, start, line.size(), RE2::UNANCHORED, found.data(), group + 1);) {
      out.emit({found[group].data(), found[group].size()}, 1);
      start = found[0].end() - line.data() + (found[0].empty() ? 1 : 0);
    }
  }

  std::shared_ptr<RE2> pattern;
  int group = 0;
  std::vector<re2::StringPiece> found;
};

}  // namespace

int main(int argc, char** argv) {
  dassie::Job<std::string_view, long> search("grep-search");
  search.map(MatchFinder())
      .reduce_with(std::plus{})
      .set("mapreduce.job.outputformat.class", "SequenceFileOutputFormat");

  dassie::Job<long, std::string_view> sort("grep-sort");
  sort.set("mapreduce.job.inputformat.class", "SequenceFileInputFormat")
      .map([](std::string_view match, std::string_view count, auto& out) {
        out.emit(-dassie::parse<long>(count), match);
      })
      .reduce([](long negated, auto& matches, auto& out) {
        for (const std::string_view match : matches) out.emit(-negated, match);
      });

  return dassie::run(argc, argv, {&search, &sort}, [&](dassie::Driver& driver) {
    const auto& arguments = driver.arguments(3, 4, "IN OUT REGEX [GROUP]");
    if (const RE2 pattern(arguments[2], RE2::Quiet); !pattern.ok())
      throw dassie::Error(dassie::ErrorKind::kUsage,
                          "the expression is malformed: " + pattern.error());
    driver.settings().set("grep.pattern", arguments[2]);
    driver.settings().set("grep.group", arguments.size() > 3 ? arguments[3] : "0");
    const std::string counts = driver.temporary_path();
    driver.run(search, {arguments[0]}, counts);
    driver.settings().set("mapreduce.job.reduces", "1");
    driver.run(sort, {counts}, arguments[1]);
  });
}
