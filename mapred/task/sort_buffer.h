#pragma once

#include <dassie/mapred/engine.h>

namespace dassie::mapred {

/// Gathers a map task's pairs in a fixed amount of memory. Whenever that is full, it hands them on
/// by reducer, sorted by key and otherwise in the order in which they came.
class SortBuffer final : public detail::PairSink {
 public:
  using Partition = std::function<uint32_t(std::string_view key)>;
  using Spill = std::function<void(uint32_t reducer, detail::PairSource&)>;

  /// `memory` is less than 4 GiB. Without a `partition`, all pairs are for reducer 0.
  SortBuffer(std::span<char> memory, Partition partition, Spill spill);

  /// Hands on what is left.
  void finish();

  /// The pairs lie at the start of the memory, and one of these for each at its end.
  struct Slot {
    uint64_t prefix;
    uint32_t offset;
    uint32_t reducer;
  };

 private:
  void consume(std::string_view packed) override;
  /// Sorting needs as many slots again.
  Slot* spare_slots() const { return first_slot_ - (end_slot_ - first_slot_); }
  size_t free_bytes() const { return reinterpret_cast<char*>(spare_slots()) - pairs_ - used_; }
  void spill_all();
  void sort_by_key(std::span<Slot> slots) const;
  /// Takes new prefixes from behind the bytes in which the keys agree, and returns where they
  /// start.
  size_t renew_prefixes(std::span<Slot> tied, size_t agreed) const;

  char* pairs_;
  size_t used_ = 0;
  Slot* end_slot_;
  Slot* first_slot_;
  Partition partition_;
  Spill spill_;
};

}  // namespace dassie::mapred
