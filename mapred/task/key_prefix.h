#pragma once

#include <algorithm>
#include <string_view>

#include "common/bytes.h"

namespace dassie::mapred {

/// A key's first seven bytes, then its size up to eight. Keys with different prefixes compare as
/// those do; with equal ones, they are equal unless is_partial().
struct KeyPrefix {
  static constexpr size_t kBytes = 7;

  /// Eight bytes must be readable from the key's start.
  static uint64_t of_padded(std::string_view key) {
    const size_t size = std::min(key.size(), kBytes);
    return (load_big_endian<uint64_t>(key.data()) & ~(UINT64_MAX >> 8 * size)) |
           std::min(key.size(), kBytes + 1);
  }

  static uint64_t of(std::string_view key) {
    std::array<char, kBytes + 1> padded{};
    key.copy(padded.data(), padded.size());
    return of_padded({padded.data(), std::min(key.size(), padded.size())});
  }

  static bool is_partial(uint64_t prefix) { return (prefix & 0xff) > kBytes; }
};

}  // namespace dassie::mapred
