#include "common/time_text.h"

#include <array>
#include <ctime>

namespace dassie {

std::string time_text(int64_t ms, const char* format, Zone zone) {
  const std::time_t seconds = ms / 1000;
  std::tm fields{};
  (zone == Zone::kUtc ? ::gmtime_r : ::localtime_r)(&seconds, &fields);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &fields)};
}

std::optional<int64_t> parse_time(const std::string& text, const char* format) {
  std::tm fields{};
  if (::strptime(text.c_str(), format, &fields) != text.c_str() + text.size()) return std::nullopt;
  fields.tm_isdst = -1;
  const int day = fields.tm_mday;
  const std::time_t seconds = std::mktime(&fields);
  if (fields.tm_mday != day) return std::nullopt;  // Such as the 30th of February.
  return seconds * 1000;
}

}  // namespace dassie
