#include "mapred/io/scan.h"

#include <algorithm>
#include <array>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace dassie::detail {
namespace {

/// A set of ASCII bytes that differ in their low four bits, as a table indexed by those bits. A
/// byte is in the set if it equals its entry, which one shuffle and one comparison find out.
struct ByteSet {
  constexpr ByteSet(std::string_view members, bool includes_end) : past_the_end(includes_end) {
    entries.fill(0xff);
    for (const char member : members) entries.at(member & 0xf) = member;
    // 0xff must not equal its own entry.
    entries.back() = 0;
  }

  std::array<uint8_t, 16> entries{};
  bool past_the_end;
};

constexpr ByteSet kBlanks(" \t\f\r\n", true);
constexpr ByteSet kLineEnds("\r\n", false);

uint64_t bits_within(size_t size) {
  return size >= kScanBytes ? UINT64_MAX : (uint64_t{1} << size) - 1;
}

template <const ByteSet& Set>
uint64_t finish(uint64_t found, size_t size) {
  return Set.past_the_end ? found | ~bits_within(size) : found & bits_within(size);
}

template <const ByteSet& Set>
uint64_t scan_portably(const char* bytes, size_t size) {
  uint64_t found = 0;
  for (size_t index = 0; index < std::min(size, kScanBytes); ++index) {
    const auto byte = static_cast<uint8_t>(bytes[index]);
    found |= static_cast<uint64_t>(Set.entries[byte & 0xf] == byte) << index;
  }
  return finish<Set>(found, size);
}

#ifdef __x86_64__

/// Zeros follow the bytes, and no set has those.
template <size_t Width>
[[gnu::target("avx2")]] __m256i load(const char* bytes) {
  if constexpr (Width == 32) return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes));
  if constexpr (Width == 16)
    return _mm256_zextsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes)));
  return _mm256_zextsi128_si256(Width == 8 ? _mm_loadu_si64(bytes) : _mm_loadu_si32(bytes));
}

/// Covers one to two widths with two loads that may overlap. Padding a copy would be much slower,
/// since a wide load waits for the narrow stores before it.
template <const ByteSet& Set, size_t Width>
[[gnu::target("avx2")]] uint64_t scan_both_ends(const char* bytes, size_t size) {
  const __m256i table = _mm256_broadcastsi128_si256(
      _mm_loadu_si128(reinterpret_cast<const __m128i*>(Set.entries.data())));
  uint64_t found = 0;
  for (const size_t start : {size_t{0}, size - Width}) {
    const __m256i text = load<Width>(bytes + start);
    const uint32_t part =
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_shuffle_epi8(table, text), text));
    found |= uint64_t{part} << start;
  }
  return finish<Set>(found, size);
}

template <const ByteSet& Set>
[[gnu::target("avx2")]] uint64_t scan_with_avx2(const char* bytes, size_t size) {
  if (size >= 32) return scan_both_ends<Set, 32>(bytes, std::min(size, kScanBytes));
  if (size >= 16) return scan_both_ends<Set, 16>(bytes, size);
  if (size >= 8) return scan_both_ends<Set, 8>(bytes, size);
  if (size >= 4) return scan_both_ends<Set, 4>(bytes, size);
  return scan_portably<Set>(bytes, size);
}

template <const ByteSet& Set>
[[gnu::target("avx512bw")]] uint64_t scan_with_avx512(const char* bytes, size_t size) {
  const __m512i table = _mm512_maskz_broadcast_i32x4(
      UINT16_MAX, _mm_loadu_si128(reinterpret_cast<const __m128i*>(Set.entries.data())));
  const __m512i text = _mm512_maskz_loadu_epi8(bits_within(size), bytes);
  return finish<Set>(_mm512_cmpeq_epi8_mask(_mm512_shuffle_epi8(table, text), text), size);
}

#endif

}  // namespace

std::vector<Scanner> usable_scanners() {
  std::vector<Scanner> scanners;
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512bw"))
    scanners.push_back({"AVX-512", scan_with_avx512<kBlanks>, scan_with_avx512<kLineEnds>});
  if (__builtin_cpu_supports("avx2"))
    scanners.push_back({"AVX2", scan_with_avx2<kBlanks>, scan_with_avx2<kLineEnds>});
#endif
  scanners.push_back({"portable", scan_portably<kBlanks>, scan_portably<kLineEnds>});
  return scanners;
}

// Initialized before a job's own globals, which may use it.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): only without any memory.
const Scanner best_scanner [[gnu::init_priority(101)]] = usable_scanners().front();

}  // namespace dassie::detail
