// Word count as a newcomer writes it: keys of std::string, a loop in the reducer, and no combiner.
#include <dassie/mapred.h>

int main(int argc, char** argv) {
  return dassie::Job<std::string, int>("plain-count")
      .map([](std::string_view line, auto& out) {
        for (const std::string_view word : dassie::words(line)) out.emit(std::string(word), 1);
      })
      .reduce([](const std::string& word, auto& counts, auto& out) {
        long total = 0;
        for (const int count : counts) total += count;
        out.emit(word, total);
      })
      .run(argc, argv);
}
