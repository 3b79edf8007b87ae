#include <dassie/mapred/types.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "mapred/task/merger.h"
#include "mapred/task/radix_sort.h"
#include "mapred/task/sort_buffer.h"

namespace dassie::test {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

/// Keys that often tie, begin one another, hold zeros, and share long prefixes.
std::string awkward_key(std::mt19937& random) {
  std::string key(std::array{0, 0, 5, 13, 40}[random() % 5], 'k');
  for (size_t left = random() % 4; left > 0; --left)
    key += std::array{'\0', '\1', 'k', '\xff'}[random() % 4];
  return key;
}

uint32_t partition_of(std::string_view key) { return key.size() % 2; }

std::array<Pairs, 2> sort_and_merge(const Pairs& input, size_t memory_bytes) {
  std::array<std::vector<std::string>, 2> runs;
  const detail::Pages memory(memory_bytes);
  mapred::SortBuffer buffer({memory.data(), memory.size()}, partition_of,
                            [&](uint32_t reducer, detail::PairSource& sorted) {
                              for (std::string& run = runs.at(reducer).emplace_back();
                                   const detail::Pair* pair = sorted.peek(); sorted.pop())
                                append_pair(run, *pair);
                            });
  for (const auto& [key, value] : input) buffer.add({key, value});
  buffer.finish();

  std::array<Pairs, 2> parts;
  for (size_t reducer = 0; reducer < parts.size(); ++reducer) {
    detail::Progress progress;
    mapred::Merger merger({runs.at(reducer).begin(), runs.at(reducer).end()}, progress);
    for (; const detail::Pair* pair = merger.peek(); merger.pop())
      parts.at(reducer).emplace_back(pair->key, pair->value);
  }
  return parts;
}

TEST(Sorting, IsStableForAnyKeysAndAnyMemory) {
  std::mt19937 random(1);
  for (const size_t count : {0, 1, 50, 30'000}) {
    Pairs input;
    while (input.size() < count)
      input.emplace_back(awkward_key(random), std::to_string(input.size()) +
                                                  std::string(random() % 100 == 0 ? 500 : 0, 'v'));
    std::array<Pairs, 2> expected;
    for (const auto& pair : input) expected.at(partition_of(pair.first)).push_back(pair);
    for (Pairs& part : expected) std::ranges::stable_sort(part, {}, &Pairs::value_type::first);
    for (const size_t memory : {256, 50'000, 4'000'000})
      EXPECT_TRUE(sort_and_merge(input, memory) == expected) << count << " pairs in " << memory;
  }
}

TEST(Sorting, ByRadixIsStableHoweverTheBitsAreSpread) {
  struct Item {
    uint64_t key;
    size_t place;
    bool operator==(const Item&) const = default;
  };
  std::mt19937_64 random(3);
  for (const uint64_t mask : {~0UL, 0UL, 1UL, 0x8000'0000'0000'0001UL, 0x0101'0303'0000'1f00UL}) {
    for (const size_t count : {2, 24, 25, 700, 20'000}) {
      std::vector<Item> items;
      while (items.size() < count) {
        const uint64_t key = random() & mask;
        items.emplace_back(key >> random() % 2 * 40, items.size());
      }
      std::vector<Item> expected = items;
      std::ranges::stable_sort(expected, {}, &Item::key);
      std::vector<Item> spare(count);
      mapred::radix_sort<&Item::key>(std::span(items), spare.data());
      EXPECT_TRUE(items == expected) << count << " items under " << mask;
    }
  }
}

TEST(Encoding, KeepsValuesAndTheirOrder) {
  using Key = std::tuple<std::string, int64_t, double, uint8_t, std::string>;
  std::mt19937 random(2);
  const auto any_key = [&] {
    return Key{awkward_key(random).substr(0, 2),
               std::array<int64_t, 4>{INT64_MIN, -1, 0, INT64_MAX}[random() % 4],
               std::array{-1e300, -0.5, 0.0, 5e-324, 2.0}[random() % 5], random() % 2 * 200,
               awkward_key(random)};
  };
  for (int round = 0; round < 20'000; ++round) {
    const Key left = any_key();
    const Key right = any_key();
    std::string left_bytes;
    std::string right_bytes;
    detail::encode(left_bytes, left);
    detail::encode(right_bytes, right);
    ASSERT_EQ(left_bytes < right_bytes, left < right);
    detail::Scratch scratch;
    ASSERT_EQ(detail::decoded<Key>(left_bytes, scratch), left);
  }
}

}  // namespace
}  // namespace dassie::test
