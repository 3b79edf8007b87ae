// Big-endian integers, as HDFS's wire formats and the stores' keys hold them.
#pragma once

#include <array>
#include <boost/endian/conversion.hpp>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>

namespace dassie {

inline constexpr uint64_t kKiB = 1024;
inline constexpr uint64_t kMiB = 1024 * kKiB;

template <std::integral T>
T load_big_endian(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return boost::endian::big_to_native(value);
}

template <std::integral T>
void store_big_endian(char* bytes, T value) {
  value = boost::endian::native_to_big(value);
  std::memcpy(bytes, &value, sizeof value);
}

template <std::integral T>
void append_big_endian(std::string& out, T value) {
  std::array<char, sizeof value> bytes{};
  store_big_endian(bytes.data(), value);
  out.append(bytes.data(), bytes.size());
}

constexpr uint64_t divide_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }

}  // namespace dassie
