// Finds the mean of each key's numbers, in lines of a key and a number.
#include <dassie/mapred.h>

namespace {

/// Means cannot be combined, but sums and counts can.
using SumAndCount = std::pair<double, long>;

SumAndCount add(const SumAndCount& left, const SumAndCount& right) {
  return {left.first + right.first, left.second + right.second};
}

}  // namespace

int main(int argc, char** argv) {
  return dassie::Job<std::string_view, SumAndCount>("average")
      .map([](std::string_view line, auto& out) {
        if (dassie::word(line, 0).empty()) return;
        const auto [key, number] = dassie::fields<2>(line);
        out.emit(key, {dassie::parse<double>(number), 1});
      })
      .combine_with(add)
      .reduce([](std::string_view key, auto& parts, auto& out) {
        SumAndCount total;
        for (const SumAndCount part : parts) total = add(total, part);
        out.emit(key, total.first / static_cast<double>(total.second));
      })
      .run(argc, argv);
}
