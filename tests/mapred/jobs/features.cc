// Jobs that use each part of the API: features NAME IN... OUT
#include <dassie/mapred.h>

#include <csignal>
#include <fstream>
#include <iostream>
#include <set>

namespace {

using dassie::Job;
using Text = std::string_view;

/// Lines of a station, a time and a reading. Each station's readings, by time.
auto secondary_sort() {
  using Key = std::tuple<Text, int64_t>;
  return Job<Key, double>("secondary")
      .map([](Text line, auto& out) {
        out.emit({dassie::word(line, 0), dassie::parse<int64_t>(dassie::word(line, 1))},
                 dassie::parse<double>(dassie::word(line, 2)));
      })
      .group_by_first()
      .reduce([](const Key& first, auto& readings, auto& out) {
        std::string all;
        for (const double reading : readings) dassie::detail::append_text(all += ' ', reading);
        out.emit(first, all);
      });
}

/// Counts the words that are not in the side file "stop".
struct StopWords {
  void setup(dassie::Task& task) {
    std::ifstream file(task.side_file("stop"));
    for (std::string word; file >> word;) words.insert(word);
  }
  void operator()(Text line, auto& out) {
    for (const Text word : dassie::words(line)) {
      if (words.contains(word)) {
        ++out.counter("Words", "Stopped");
      } else {
        out.emit(word, 1);
      }
    }
  }
  static void cleanup(auto& out) { out.emit(out.settings().get("last", "end"), 1); }

  std::set<std::string, std::less<>> words;
};

auto stop_words() {
  const auto sum = [](Text word, auto& counts, auto& out) {
    long total = 0;
    for (const long count : counts) total += count;
    out.emit(word, total);
  };
  return Job<Text, long>("stop")
      .map(StopWords())
      .combine(sum)
      .reduce(sum)
      .partition_by([](Text word, uint32_t /*reducers*/) { return word.size() - 1; });
}

/// A fold that is not commutative, of values that are text.
auto concatenation() {
  return Job<Text, std::string>("concatenate")
      .map([](Text key, Text value, auto& out) { out.emit(key, std::string(value)); })
      .reduce_with(std::plus{});
}

auto numbers_in_order() {
  return Job<double>("numbers")
      .map([](Text line, auto& out) { out.emit(dassie::parse<double>(line)); })
      .total_order();
}

/// All lines under one key. Writes how many there were, and their bytes.
auto one_key() {
  return Job<dassie::None, Text>("onekey")
      .map([](Text line, auto& out) { out.emit({}, line); })
      .reduce([](dassie::None /*key*/, auto& lines, auto& out) {
        std::pair<long, size_t> total;
        for (const Text line : lines) total = {total.first + 1, total.second + line.size()};
        out.emit(total);
      });
}

auto lowercase() {
  using Key = std::pair<std::string, int>;
  const auto lowered = [](Text line) {
    std::string text(line);
    for (char& letter : text) letter = static_cast<char>(std::tolower(letter));
    return text;
  };
  auto job = Job<Key, long>("lowercase")
                 .partition_by([](const Key& /*key*/, uint32_t /*reducers*/) { return 1; })
                 .reduce_with(std::plus{})
                 .map([lowered](Text line, auto& out) {
                   for (const Text word : dassie::words(lowered(line))) out.emit({word, 0}, 1);
                 })
                 .group_by_first();
  auto copy = job;
  copy.reduce_with(std::multiplies{});
  return job;
}

auto reading_twice() {
  return Job<Text>("twice")
      .map([](Text line, auto& out) { out.emit(line); })
      .reduce([](Text key, auto& values, auto& out) {
        for (int pass = 0; pass < 2; ++pass) {
          for (const dassie::None value : values) out.emit(key, value);
        }
      });
}

/// Does what a line says.
auto mischief() {
  return Job<Text>("mischief").map([](Text line, auto& out) {
    std::cout << "looking at " << line << '\n';
    if (line == "throw") throw std::runtime_error("as told");
    if (line == "crash") {
      std::signal(SIGSEGV, SIG_DFL);  // A sanitizer would report it.
      std::raise(SIGSEGV);
    }
    if (line == "exit") std::exit(3);
    if (line == "hang") std::raise(SIGSTOP);
    if (line == "flaky" && out.settings().get("mapreduce.task.attempt.id", "").ends_with("_0"))
      std::abort();
    out.emit(line);
  });
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<dassie::AnyJob> jobs{secondary_sort(),   stop_words(), concatenation(),
                                         numbers_in_order(), one_key(),    lowercase(),
                                         reading_twice(),    mischief()};
  for (const dassie::AnyJob& job : jobs) {
    if (argc < 2 || job.definition().name != argv[1]) continue;
    return dassie::run(argc, argv, {&job}, [&](dassie::Driver& driver) {
      const auto& paths = driver.arguments(3, SIZE_MAX, "NAME IN... OUT");
      if (const auto file = driver.settings().find("ship")) driver.add_side_file(*file);
      driver.run(job, {paths.begin() + 1, paths.end() - 1}, paths.back());
    });
  }
  return 2;
}
