// Hadoop's glob patterns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dassie {

/// A pattern with {a,b} stands for at most this many plain ones.
inline constexpr size_t kMostAlternatives = 10'000;

/// The patterns without braces that a pattern stands for. Throws if it is malformed.
std::vector<std::string> expand_braces(std::string_view pattern);

/// Splits at the commas that are outside braces and brackets.
std::vector<std::string> split_patterns(std::string_view list);

enum class Case { kSensitive, kIgnored };

/// These take patterns without braces. A `?` stands for one character of UTF-8.
bool matches(const std::string& pattern, const std::string& name,
             Case letter_case = Case::kSensitive);
bool has_wildcard(std::string_view pattern);
/// The name that a pattern without wildcards stands for.
std::string unescape(std::string_view pattern);
/// The pattern that stands for just this text.
std::string escape(std::string_view text);

}  // namespace dassie
