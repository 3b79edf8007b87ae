// Times, in milliseconds since 1970, as people read and write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace dassie {

enum class Zone { kLocal, kUtc };

/// `format` is strftime's.
std::string time_text(int64_t ms, const char* format = "%F %T", Zone zone = Zone::kLocal);
/// The local time that the whole of `text` spells in strptime's `format`.
std::optional<int64_t> parse_time(const std::string& text, const char* format);

}  // namespace dassie
