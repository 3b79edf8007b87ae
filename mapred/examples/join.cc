// Joins two tables on the text before the first tab: "key<tab>left value<tab>right value". A key's
// left rows are held in memory, so the smaller table goes first.
#include <dassie/mapred.h>

namespace {

enum Side { kLeft, kRight };
using KeyAndSide = std::pair<std::string_view, int>;

auto rows_of(Side side) {
  return [side](std::string_view line, auto& out) {
    if (dassie::word(line, 0).empty()) return;
    const auto [key, value] = dassie::cut(line, '\t');
    if (key == line)
      throw dassie::Error(dassie::ErrorKind::kInvalidArgument, "the line has no tab after its key");
    out.emit({key, side}, value);
  };
}

}  // namespace

int main(int argc, char** argv) {
  dassie::Job<KeyAndSide, std::string_view> join("join");
  join.map("left", rows_of(kLeft))
      .map("right", rows_of(kRight))
      .group_by_first()
      .reduce([](const KeyAndSide& first, auto& rows, auto& out) {
        std::vector<std::string> left_rows;
        for (const std::string_view row : rows) {
          if (rows.key().second == kLeft) {
            left_rows.emplace_back(row);
          } else {
            for (const std::string& left : left_rows) out.emit(first.first, std::tie(left, row));
          }
        }
      });

  return dassie::run(argc, argv, {&join}, [&](dassie::Driver& driver) {
    const auto& paths = driver.arguments(3, 3, "LEFT RIGHT OUT");
    driver.run_named(join, {{"left", {paths[0]}}, {"right", {paths[1]}}}, paths[2]);
  });
}
