// For each first letter, the longest word that starts with it.
#include <dassie/mapred.h>

int main(int argc, char** argv) {
  return dassie::Job<std::string_view, std::string_view>("longest")
      .map([](std::string_view line, auto& out) {
        for (const std::string_view word : dassie::words(line)) {
          if (std::isalpha(static_cast<unsigned char>(word[0]))) out.emit(word.substr(0, 1), word);
        }
      })
      .reduce([](std::string_view letter, auto& words, auto& out) {
        std::string longest;
        for (const std::string_view word : words) {
          if (word.size() > longest.size()) longest = word;
        }
        out.emit(letter, longest);
      })
      .run(argc, argv);
}
