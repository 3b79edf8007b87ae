#include "client/pattern.h"

#include <fnmatch.h>

#include <algorithm>
#include <clocale>

#include "common/error.h"

namespace dassie {
namespace {

constexpr size_t kNone = std::string_view::npos;

[[noreturn]] void refuse(std::string_view pattern, std::string_view reason) {
  fail(ErrorKind::kInvalidArgument, "the pattern `{}' {}", pattern, reason);
}

/// The position after the character, escape or [class] at `position`.
size_t skip_token(std::string_view pattern, size_t position) {
  if (pattern[position] == '\\') {
    if (position + 1 == pattern.size()) refuse(pattern, "ends in a backslash");
    return position + 2;
  }
  if (pattern[position] != '[') return position + 1;
  for (++position; position < pattern.size(); position += pattern[position] == '\\' ? 2 : 1) {
    if (pattern[position] == ']') return position + 1;
  }
  refuse(pattern, "has a [ that is not closed; write \\[ for the character itself");
}

/// The first of `wanted` from `position` on that is outside escapes, classes and inner braces.
size_t find_outside(std::string_view pattern, std::string_view wanted, size_t position = 0) {
  for (int depth = 0; position < pattern.size(); position = skip_token(pattern, position)) {
    const char symbol = pattern[position];
    if (depth == 0 && wanted.find(symbol) != kNone) return position;
    if (symbol == '{') ++depth;
    if (symbol == '}' && depth > 0) --depth;
  }
  return kNone;
}

/// HDFS allows a NUL in a name, where fnmatch would stop. A slash, which no name has, stands in.
std::string without_nul(std::string text) {
  std::ranges::replace(text, '\0', '/');
  return text;
}

}  // namespace

std::vector<std::string> expand_braces(std::string_view pattern) {
  std::vector<std::string> plain;
  for (std::vector<std::string> pending{std::string(pattern)}; !pending.empty();) {
    const std::string text = std::move(pending.back());
    pending.pop_back();
    const size_t open = find_outside(text, "{");
    if (open == kNone) {
      plain.push_back(text);
      continue;
    }
    const size_t close = find_outside(text, "}", open + 1);
    if (close == kNone)
      refuse(pattern, "has a { that is not closed; write \\{ for the character itself");
    for (const std::string& choice : split_patterns(text.substr(open + 1, close - open - 1))) {
      pending.push_back(text.substr(0, open) + choice + text.substr(close + 1));
      if (plain.size() + pending.size() > kMostAlternatives) {
        refuse(pattern, fmt::format("has more than {} alternatives", kMostAlternatives));
      }
    }
  }
  return plain;
}

std::vector<std::string> split_patterns(std::string_view list) {
  std::vector<std::string> patterns;
  for (size_t start = 0, comma = 0; comma != kNone; start = comma + 1) {
    comma = find_outside(list, ",", start);
    patterns.emplace_back(list.substr(start, comma - start));
  }
  return patterns;
}

bool matches(const std::string& pattern, const std::string& name, Case letter_case) {
  static auto* const utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const previous = ::uselocale(utf8);
  const int result = ::fnmatch(without_nul(pattern).c_str(), without_nul(name).c_str(),
                               letter_case == Case::kIgnored ? FNM_CASEFOLD : 0);
  ::uselocale(previous);
  return result == 0;
}

bool has_wildcard(std::string_view pattern) { return find_outside(pattern, "*?[") != kNone; }

std::string escape(std::string_view text) {
  std::string pattern;
  for (const char byte : text) {
    if (std::string_view(R"(\*?[]{},)").contains(byte)) pattern += '\\';
    pattern += byte;
  }
  return pattern;
}

std::string unescape(std::string_view pattern) {
  std::string name;
  for (size_t position = 0; position < pattern.size(); ++position) {
    if (pattern[position] == '\\' && position + 1 < pattern.size()) ++position;
    name += pattern[position];
  }
  return name;
}

}  // namespace dassie
