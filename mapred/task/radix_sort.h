#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

namespace dassie::mapred {
namespace radix {

constexpr size_t kFewItems = 24;
constexpr int kMostBits = 11;

template <auto Field, class Item>
void insert_each(std::span<const Item> items, Item* sorted) {
  for (size_t count = 0; count < items.size(); ++count) {
    const Item item = items[count];
    Item* place = sorted + count;
    for (; place != sorted && item.*Field < place[-1].*Field; --place) *place = place[-1];
    *place = item;
  }
}

/// Each level moves the items between their place and `other`. They end at `sorted`, which is one
/// of the two.
template <auto Field, class Item>
void sort_into(std::span<Item> items, Item* other, Item* sorted) {
  uint64_t differing = 0;
  for (const Item& item : items) differing |= item.*Field ^ items.front().*Field;
  if (differing == 0) {
    if (sorted == other) std::ranges::copy(items, sorted);
    return;
  }

  const int bits = std::min<int>(kMostBits, std::bit_width(items.size()));
  const int shift = std::max<int>(std::bit_width(differing) - bits, 0);
  const auto digit = [&](const Item& item) { return item.*Field >> shift & ((1U << bits) - 1); };
  std::array<uint32_t, 1 << kMostBits> storage;
  const std::span places(storage.data(), size_t{1} << bits);
  std::ranges::fill(places, 0);
  for (const Item& item : items) ++places[digit(item)];
  for (uint32_t total = 0; uint32_t& place : places) total += std::exchange(place, total);
  for (const Item& item : items) other[places[digit(item)]++] = item;

  // Neighbouring small buckets are sorted in one go: no item moves out of its own.
  const auto finish_small = [&](uint32_t first, uint32_t end) {
    insert_each<Field, Item>({other + first, other + end}, sorted + first);
  };
  uint32_t finished = 0;
  for (uint32_t start = 0; const uint32_t end : places) {
    if (end - start > kFewItems) {
      finish_small(finished, start);
      sort_into<Field, Item>({other + start, other + end}, &items[start], sorted + start);
      finished = end;
    }
    start = end;
  }
  finish_small(finished, items.size());
}

}  // namespace radix

/// Sorts fewer than 2^32 items by an unsigned field, and keeps equal ones in their order, which
/// Boost's spreadsort does not. `spare` has room for as many items.
template <auto Field, class Item>
void radix_sort(std::span<Item> items, Item* spare) {
  if (items.size() <= radix::kFewItems) {
    radix::insert_each<Field, Item>(items, items.data());
  } else {
    radix::sort_into<Field>(items, spare, items.data());
  }
}

}  // namespace dassie::mapred
