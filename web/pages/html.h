// Markup that users' text cannot break out of.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace dassie::web::pages {

/// A literal in the source, and so never a user's text.
struct Pattern {
  consteval Pattern(const char* literal) : text(literal) {}

  std::string_view text;
};

class Html {
 public:
  Html() = default;

  /// Fills each {} of the pattern. Strings are escaped, for text and quoted attributes alike.
  template <class... Args>
  explicit Html(Pattern pattern, const Args&... args)
      : markup_(fmt::format(fmt::runtime(pattern.text), as_markup(args)...)) {}

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }

  const std::string& markup() const { return markup_; }
  bool empty() const { return markup_.empty(); }

 private:
  static std::string as_markup(std::string_view text);
  static std::string_view as_markup(const Html& html) { return html.markup_; }

  template <class Number>
    requires std::is_arithmetic_v<Number>
  static Number as_markup(Number number) {
    return number;
  }

  std::string markup_;
};

/// Such as "1,234,567".
std::string count_text(int64_t count);
/// Such as "3.8 KiB".
std::string size_text(uint64_t bytes);
/// Such as "850 ms" or "3 min 20 s".
std::string duration_text(int64_t ms);

}  // namespace dassie::web::pages
