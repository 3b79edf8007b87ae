// Counts each word.
#include <dassie/mapred.h>

int main(int argc, char** argv) {
  return dassie::Job<std::string_view, long>("wordcount")
      .map([](std::string_view line, auto& out) {
        for (const std::string_view word : dassie::words(line)) out.emit(word, 1);
      })
      .reduce_with(std::plus{})
      .run(argc, argv);
}
