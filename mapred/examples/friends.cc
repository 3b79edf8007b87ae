// Finds the pairs of people who are not friends but have friends in common, and counts those. Each
// line of the input names a person and then some of their friends; friendship goes both ways.
#include <dassie/mapred.h>

#include <set>

namespace {

constexpr long kFriendsAlready = 0;

void list_friendships(std::string_view line,
                      dassie::Emitter<std::string_view, std::string_view>& out) {
  const std::string_view person = dassie::word(line, 0);
  if (line.find_first_of(",;") != std::string_view::npos)
    throw dassie::Error(dassie::ErrorKind::kInvalidArgument,
                        "put only spaces or tabs between names");
  for (const std::string_view other : dassie::words(line)) {
    if (other == person) continue;
    out.emit(person, other);
    out.emit(other, person);
  }
}

void introduce(std::string_view person, dassie::Values<std::string_view, std::string_view>& values,
               dassie::Output& out) {
  std::set<std::string> friends;
  for (const std::string_view name : values) friends.emplace(name);
  for (auto one = friends.begin(); one != friends.end(); ++one) {
    if (person < *one) out.emit(std::pair(person, *one), kFriendsAlready);
    for (auto other = std::next(one); other != friends.end(); ++other)
      out.emit(std::tie(*one, *other), 1);
  }
}

long add_unless_friends(long left, long right) {
  return left == kFriendsAlready || right == kFriendsAlready ? kFriendsAlready : left + right;
}

}  // namespace

int main(int argc, char** argv) {
  dassie::Job<std::string_view, std::string_view> pair_up("friends-pairs");
  pair_up.map(list_friendships).reduce(introduce);

  using Pair = std::pair<std::string_view, std::string_view>;
  dassie::Job<Pair, long> count("friends-count");
  count
      .map([](std::string_view line, auto& out) {
        const auto [one, other, common] = dassie::fields<3>(line);
        out.emit({one, other}, dassie::parse<long>(common));
      })
      .combine_with(add_unless_friends)
      .reduce([](const Pair& people, auto& counts, auto& out) {
        long common = 0;
        for (const long more : counts) {
          if (more == kFriendsAlready) return;
          common += more;
        }
        out.emit(people, common);
      });

  return dassie::run(argc, argv, {&pair_up, &count}, [&](dassie::Driver& driver) {
    const auto& paths = driver.arguments(2, SIZE_MAX, "IN... OUT");
    const std::string pairs = driver.temporary_path();
    driver.run(pair_up, {paths.begin(), paths.end() - 1}, pairs);
    driver.run(count, {pairs}, paths.back());
  });
}
