// Folds the values of each key inside a map task, so that a key is sorted and shuffled only once.
#pragma once

#include <dassie/mapred/engine.h>
#include <dassie/mapred/types.h>

#include <memory>

namespace dassie::detail {

static_assert(std::endian::native == std::endian::little, "short keys are masked as integers");

/// An open-addressed hash table for values of a fixed size. A key's slot is prefetched when the key
/// is added, and probed only when a batch has gathered, so that the cache misses overlap.
template <class Value>
class FoldTable {
 public:
  /// Calls fold_batch() with the job's function, which the mapper's type cannot know.
  using Folder = std::function<void(FoldTable&)>;

  /// When it has grown to `most_bytes`, it empties itself into `sink`.
  FoldTable(Folder folder, size_t most_bytes, PairSink& sink)
      : folder_(std::move(folder)), most_bytes_(most_bytes), sink_(sink) {
    allocate(kFirstCapacity);
  }

  /// `is_padded` promises that kInputPadding bytes can be read from the key's start.
  void add(std::string_view key, bool is_padded, const Value& value) {
    Waiting& waiting = batch_[batch_size_++];
    if (key.size() <= kLongestInlineKey) [[likely]] {
      waiting.slot.key = inline_key(key, is_padded);
      waiting.hash = hash_of_inline(waiting.slot.key);
    } else {
      const uint64_t hash = std::hash<std::string_view>()(key);
      waiting.slot.key = {hash << kPlaceBits | batch_keys_.size(),
                          kLongTag | (hash >> 40 << 32) | key.size()};
      waiting.hash = hash_of_long(waiting.slot.key);
      batch_keys_ += key;
    }
    waiting.slot.value = value;
    __builtin_prefetch(&slots_[waiting.hash & mask_]);
    if (batch_size_ == batch_.size()) folder_(*this);
  }

  template <class Fold>
  void fold_batch(Fold& fold) {
    Slot* const slots = slots_;
    const size_t mask = mask_;
    const std::span batch(batch_.data(), std::exchange(batch_size_, 0));
    if (!batch_keys_.empty()) prefetch_long_keys(batch);
    for (const Waiting& waiting : batch) {
      const Key& key = waiting.slot.key;
      for (size_t index = waiting.hash & mask;; index = (index + 1) & mask) {
        Slot& slot = slots[index];
        if (slot.key.high == key.high &&
            (is_long(key) ? text_of(slot.key, keys_) == text_of(key, batch_keys_)
                          : slot.key.low == key.low)) [[likely]] {
          slot.value = fold(slot.value, waiting.slot.value);
          break;
        }
        if (slot.key.high == 0) {
          occupy(slot, waiting.slot);
          break;
        }
      }
    }
    batch_keys_.clear();
    if (2 * size_ > mask_ || keys_.size() > most_bytes_ / 2) make_room();
  }

  void finish() {
    folder_(*this);
    drain();
  }

 private:
  /// A short key is its own bytes, with its size plus one in the last byte. A long key is where it
  /// is kept, the part of its hash that finds its slot, its size, more of its hash and a tag. So
  /// `high` is zero only in a free slot.
  struct Key {
    uint64_t low;
    uint64_t high;
  };
  struct Slot {
    Key key;
    Value value;
  };
  struct Waiting {
    Slot slot;
    uint64_t hash;
  };

  static constexpr size_t kLongestInlineKey = sizeof(Key) - 1;
  static constexpr int kLastByteShift = 56;
  static constexpr uint64_t kLongTag = uint64_t{0xff} << kLastByteShift;
  static constexpr int kPlaceBits = 38;
  static constexpr size_t kFirstCapacity = 1024;
  static constexpr size_t kFewKeyBytes = 1 << 20;
  static constexpr size_t kBatchSize = 64;
  static_assert(sizeof(Key) <= kInputPadding);

  /// For each size, the bits that a key of that size fills.
  static constexpr std::array<Key, sizeof(Key)> kMasks = [] {
    std::array<Key, sizeof(Key)> masks{};
    for (size_t size = 0; size < masks.size(); ++size) {
      const uint64_t partial = (uint64_t{1} << 8 * (size % 8)) - 1;
      masks[size] = size < 8 ? Key{partial, 0} : Key{UINT64_MAX, partial};
    }
    return masks;
  }();

  static Key inline_key(std::string_view text, bool is_padded) {
    Key key;
    if (is_padded) [[likely]] {
      std::memcpy(&key, text.data(), sizeof key);
    } else {
      std::array<char, sizeof key> bytes{};
      text.copy(bytes.data(), bytes.size());
      key = std::bit_cast<Key>(bytes);
    }
    const Key& mask = kMasks[text.size()];
    return {key.low & mask.low, (key.high & mask.high) | (text.size() + 1) << kLastByteShift};
  }

  static uint64_t hash_of_inline(const Key& key) {
    // Two rounds of multiplying and folding; the constants are the digits of pi and the golden
    // ratio.
    const auto mix = [](uint64_t left, uint64_t right) {
      const auto product = static_cast<__uint128_t>(left) * right;
      return static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product);
    };
    return mix(mix(key.low ^ 0x243f6a8885a308d3, key.high ^ 0x93198a2e03707344),
               0x9e3779b97f4a7c15);
  }

  static uint64_t hash_of_long(const Key& key) { return key.low >> kPlaceBits; }
  static uint64_t place_of(const Key& key) { return key.low & ((uint64_t{1} << kPlaceBits) - 1); }
  static bool is_long(const Key& key) { return key.high >= kLongTag; }

  static std::string_view text_of(const Key& key, const std::string& long_keys) {
    if (is_long(key)) return {long_keys.data() + place_of(key), static_cast<uint32_t>(key.high)};
    return {reinterpret_cast<const char*>(&key), (key.high >> kLastByteShift) - 1};
  }

  void prefetch_long_keys(std::span<const Waiting> batch) const {
    for (const Waiting& waiting : batch) {
      const Key& held = slots_[waiting.hash & mask_].key;
      if (is_long(held)) __builtin_prefetch(keys_.data() + place_of(held));
    }
  }

  void occupy(Slot& slot, const Slot& content) {
    std::construct_at(&slot, content);
    ++size_;
    if (!is_long(content.key)) return;
    // Pages that are never touched cost nothing, and growing would copy them all.
    if (keys_.size() > kFewKeyBytes && keys_.capacity() < most_bytes_) keys_.reserve(most_bytes_);
    slot.key.low += keys_.size() - place_of(slot.key);
    keys_ += text_of(content.key, batch_keys_);
  }

  void allocate(size_t capacity) {
    pages_ = std::make_unique<Pages>(capacity * sizeof(Slot));
    slots_ = reinterpret_cast<Slot*>(pages_->data());
    mask_ = capacity - 1;
  }

  void make_room() {
    const std::span<const Slot> old(slots_, mask_ + 1);
    if (2 * old.size_bytes() + keys_.size() > most_bytes_ || keys_.size() > most_bytes_ / 2) {
      drain();
      std::memset(pages_->data(), 0, pages_->size());
      return;
    }
    const std::unique_ptr<Pages> old_pages = std::move(pages_);
    allocate(2 * old.size());
    for (const Slot& slot : old) {
      if (slot.key.high == 0) continue;
      size_t index = is_long(slot.key) ? hash_of_long(slot.key) : hash_of_inline(slot.key);
      while (slots_[index & mask_].key.high != 0) ++index;
      std::construct_at(&slots_[index & mask_], slot);
    }
  }

  void drain() {
    std::string buffer;
    for (size_t index = 0; index <= mask_; ++index) {
      const Key& later = slots_[(index + kBatchSize) & mask_].key;
      if (is_long(later)) __builtin_prefetch(keys_.data() + place_of(later));
      const Slot& slot = slots_[index];
      if (slot.key.high != 0) sink_.add({text_of(slot.key, keys_), encoded(slot.value, buffer)});
    }
    keys_.clear();
    size_ = 0;
  }

  Folder folder_;
  size_t most_bytes_;
  PairSink& sink_;
  std::unique_ptr<Pages> pages_;
  Slot* slots_ = nullptr;
  size_t mask_ = 0;
  size_t size_ = 0;
  std::string keys_;
  std::array<Waiting, kBatchSize> batch_;
  size_t batch_size_ = 0;
  std::string batch_keys_;
};

}  // namespace dassie::detail
