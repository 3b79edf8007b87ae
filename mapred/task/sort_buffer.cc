#include "mapred/task/sort_buffer.h"

#include "mapred/task/key_prefix.h"
#include "mapred/task/radix_sort.h"

namespace dassie::mapred {
namespace {

using detail::Pair;
using detail::pair_at;
using Slot = SortBuffer::Slot;

/// Bounds what is compared in vain when only the last of many keys differs early.
constexpr size_t kLongestSkip = 256;
/// How many slots early a pair is prefetched.
constexpr ptrdiff_t kReadAhead = 16;

/// Calls `visit` for each run of slots that agree in a field.
template <auto Field, class Visit>
void for_each_run(std::span<Slot> slots, const Visit& visit) {
  while (!slots.empty()) {
    size_t size = 1;
    while (size < slots.size() && slots[size].*Field == slots.front().*Field) ++size;
    visit(slots.first(size));
    slots = slots.subspan(size);
  }
}

class SortedPairs final : public detail::PairSource {
 public:
  SortedPairs(const char* pairs, std::span<const Slot> slots) : pairs_(pairs), slots_(slots) {}

 private:
  static constexpr size_t kBatchSize = 32;
  static constexpr size_t kCacheLine = 64;

  std::span<const Pair> next_batch() override {
    const size_t count = std::min(kBatchSize, slots_.size());
    for (size_t index = 0; index < count; ++index)
      batch_[index] = pair_at(pairs_ + slots_[index].offset);
    slots_ = slots_.subspan(count);
    const bool is_wide = count > 0 && packed_size(batch_.front()) > kCacheLine / 2;
    // The next batch lies all over the memory, and can arrive while this one is used.
    for (const Slot& slot : slots_.first(std::min(kBatchSize, slots_.size()))) {
      __builtin_prefetch(pairs_ + slot.offset);
      if (is_wide) __builtin_prefetch(pairs_ + slot.offset + kCacheLine);
    }
    return {batch_.data(), count};
  }

  const char* pairs_;
  std::span<const Slot> slots_;
  std::array<Pair, kBatchSize> batch_;
};

}  // namespace

SortBuffer::SortBuffer(std::span<char> memory, Partition partition, Spill spill)
    : pairs_(memory.data()),
      end_slot_(reinterpret_cast<Slot*>(pairs_ + memory.size() - memory.size() % sizeof(Slot))),
      first_slot_(end_slot_),
      partition_(std::move(partition)),
      spill_(std::move(spill)) {}

void SortBuffer::consume(std::string_view packed) {
  while (!packed.empty()) {
    const Pair pair = pair_at(packed.data());
    const size_t size = packed_size(pair);
    Slot slot{.offset = 0, .reducer = partition_ ? partition_(pair.key) : 0};
    if (size + 2 * sizeof slot > free_bytes()) spill_all();
    if (size + 2 * sizeof slot > free_bytes()) {
      // It is larger than all of the memory, and so a run by itself.
      SortedPairs alone(packed.data(), {&slot, 1});
      spill_(slot.reducer, alone);
    } else {
      slot.offset = used_;
      std::memcpy(pairs_ + used_, packed.data(), size);
      const bool is_padded = packed.size() >= sizeof(detail::PairSizes) + sizeof slot.prefix;
      slot.prefix = is_padded ? KeyPrefix::of_padded(pair.key) : KeyPrefix::of(pair.key);
      *--first_slot_ = slot;
      used_ += size;
    }
    packed.remove_prefix(size);
  }
}

void SortBuffer::finish() {
  flush();
  spill_all();
}

void SortBuffer::spill_all() {
  const std::span<Slot> slots(first_slot_, end_slot_);
  // Into the order of the input, which the stable sorts keep among equal keys.
  std::ranges::reverse(slots);
  if (partition_) radix_sort<&Slot::reducer>(slots, spare_slots());
  for_each_run<&Slot::reducer>(slots, [&](std::span<Slot> part) {
    sort_by_key(part);
    SortedPairs sorted(pairs_, part);
    spill_(part.front().reducer, sorted);
  });
  first_slot_ = end_slot_;
  used_ = 0;
}

void SortBuffer::sort_by_key(std::span<Slot> slots) const {
  // Ranges whose keys agree in so many bytes, and whose prefixes are of the bytes after those.
  std::vector<std::pair<std::span<Slot>, size_t>> unsorted{{slots, 0}};
  while (!unsorted.empty()) {
    const std::span<Slot> range = unsorted.back().first;
    const size_t agreed = unsorted.back().second + KeyPrefix::kBytes;
    unsorted.pop_back();
    radix_sort<&Slot::prefix>(range, spare_slots());
    for_each_run<&Slot::prefix>(range, [&](std::span<Slot> tied) {
      if (tied.size() > 1 && KeyPrefix::is_partial(tied.front().prefix))
        unsorted.emplace_back(tied, renew_prefixes(tied, agreed));
    });
  }
}

size_t SortBuffer::renew_prefixes(std::span<Slot> tied, size_t agreed) const {
  // The slots lie behind the pairs, so these keys are padded.
  const auto key_of = [this](const Slot& slot) { return pair_at(pairs_ + slot.offset).key; };
  // Long keys that agree this far often agree much further.
  std::string_view shared = key_of(tied.front()).substr(agreed, kLongestSkip);
  for (const Slot& slot : tied) {
    const std::string_view rest = key_of(slot).substr(agreed);
    if (!rest.starts_with(shared))
      shared = {shared.begin(), std::ranges::mismatch(shared, rest).in1};
    if (shared.size() < KeyPrefix::kBytes) break;
  }
  const size_t skipped = agreed + (shared.size() < KeyPrefix::kBytes ? 0 : shared.size());
  for (Slot& slot : tied) {
    if (end_slot_ - &slot > kReadAhead) __builtin_prefetch(pairs_ + (&slot)[kReadAhead].offset);
    slot.prefix = KeyPrefix::of_padded(key_of(slot).substr(skipped));
  }
  return skipped;
}

}  // namespace dassie::mapred
