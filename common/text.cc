#include "common/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/hex.hpp>
#include <cctype>
#include <cmath>
#include <numeric>

namespace dassie {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours that turn one word into the other.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::vector<size_t>> cost(from.size() + 1, std::vector<size_t>(to.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (size_t i = 1; i <= from.size(); ++i) {
    cost[i][0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      const bool same = std::tolower(static_cast<unsigned char>(from[i - 1])) ==
                        std::tolower(static_cast<unsigned char>(to[j - 1]));
      cost[i][j] =
          std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (same ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

template <class Number>
std::string shortest_java_text(Number value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  const bool is_plain =
      value == 0 || (std::abs(value) >= Number(1e-3) && std::abs(value) < Number(1e7));
  std::array<char, 32> buffer{};
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string_view text(buffer.data(),
                              std::to_chars(buffer.begin(), buffer.end(), value, format).ptr);
  const size_t letter = text.find('e');
  std::string result(text.substr(0, letter));
  if (!result.contains('.')) result += ".0";
  if (is_plain) return result;
  return fmt::format("{}E{}{}", result, text[letter + 1] == '-' ? "-" : "",
                     parse_integer<int>(text.substr(letter + 2)).value_or(0));
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    if (end > 0) pieces.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string to_hex(std::string_view bytes) {
  std::string hex;
  boost::algorithm::hex_lower(bytes.begin(), bytes.end(), std::back_inserter(hex));
  return hex;
}

std::string java_number_text(double value) { return shortest_java_text(value); }

std::string java_number_text(float value) { return shortest_java_text(value); }

std::string escape_controls(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    if (code < ' ' || code == 0x7f) {
      escaped += fmt::format("\\x{:02x}", code);
    } else {
      escaped += byte;
    }
  }
  return escaped;
}

std::optional<std::string> closest_word(std::string_view typed,
                                        std::span<const std::string> candidates) {
  constexpr size_t kMostEdits = 2;
  // Among equally close words, one that the user began to type is the likeliest.
  const auto rank = [&](const std::string& word) {
    return std::pair(edit_distance(typed, word), !word.starts_with(typed));
  };
  const auto best = std::ranges::min_element(candidates, {}, rank);
  if (best == candidates.end() || rank(*best).first > kMostEdits) return std::nullopt;
  return *best;
}

}  // namespace dassie
