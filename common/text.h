#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace dassie {

/// The number that the whole of `text` spells, if it does and the number fits.
template <class T>
std::optional<T> parse_integer(std::string_view text, int base = 10) {
  T value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, base);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

/// The non-empty pieces between separators.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string to_hex(std::string_view bytes);

/// As Java prints it: "1.0", "0.001", "1.0E7".
std::string java_number_text(double value);
std::string java_number_text(float value);

/// Writes control characters as \xNN, so that text from users cannot forge a line of a log or
/// drive a terminal.
std::string escape_controls(std::string_view text);

/// The candidate that `typed` most likely misspells, if any is close.
std::optional<std::string> closest_word(std::string_view typed,
                                        std::span<const std::string> candidates);

}  // namespace dassie
