#include "client/human_size.h"

#include <fmt/core.h>

#include <cmath>

#include "common/bytes.h"

namespace dassie {

std::string human_size(uint64_t bytes) {
  constexpr std::string_view kPrefixes = "KMGTPE";
  if (bytes < kKiB) return std::to_string(bytes);
  size_t prefix = 0;
  uint64_t unit = kKiB;
  const auto tenths = [&] {
    return std::llround(static_cast<double>(bytes) / static_cast<double>(unit) * 10);
  };
  for (; tenths() >= static_cast<int64_t>(10 * kKiB); ++prefix) unit *= kKiB;
  if (bytes % unit == 0) return fmt::format("{} {}", bytes / unit, kPrefixes[prefix]);
  return fmt::format("{}.{} {}", tenths() / 10, tenths() % 10, kPrefixes[prefix]);
}

}  // namespace dassie
