// The input is a list of patterns, and also a name.
#include "client/pattern.h"
#include "tests/fuzz/fuzz.h"

namespace dassie::test {

void fuzz(std::string_view input) {
  const std::string text(input);
  const std::string literal = escape(text);
  ensure(unescape(literal) == text && !has_wildcard(literal) &&
             split_patterns(literal) == std::vector{literal} &&
             expand_braces(literal) == std::vector{literal} && matches(literal, text),
         "an escaped name stands for itself");
  for (const std::string& pattern : split_patterns(text)) {
    const std::vector<std::string> plain = expand_braces(pattern);
    ensure(!plain.empty() && plain.size() <= kMostAlternatives, "alternatives are bounded");
    for (const std::string& alternative : {plain.front(), plain.back()}) {
      matches(alternative, text, Case::kIgnored);
      ensure(has_wildcard(alternative) || matches(alternative, unescape(alternative)),
             "a pattern without wildcards matches its name");
    }
  }
}

}  // namespace dassie::test
