// Finds the largest reading of each year, in lines of a year and a whole number.
#include <dassie/mapred.h>

#include <algorithm>

int main(int argc, char** argv) {
  return dassie::Job<std::string_view, long>("maxperyear")
      .map([](std::string_view line, auto& out) {
        if (dassie::word(line, 0).empty()) return;
        const auto [year, reading] = dassie::fields<2>(line);
        out.emit(year, dassie::parse<long>(reading));
      })
      .reduce_with(std::ranges::max)
      .run(argc, argv);
}
