// The input is three sizes, a delimiter and a text.
#include "tests/mapred/lines.h"

#include "tests/fuzz/fuzz.h"

namespace dassie::test {

void fuzz(std::string_view input) {
  constexpr size_t kLongestDelimiter = 4;
  // Each split reads back through a run of delimiters that overlap, and splits here are tiny.
  constexpr size_t kLongestText = 400;
  const size_t split_size = 1 + take_choice(input);
  const size_t buffer_size = 1 + take_choice(input);
  const size_t delimiter_size = take_choice(input) % (kLongestDelimiter + 1);
  const std::string delimiter(input.substr(0, delimiter_size));
  const std::string text(input.substr(delimiter.size(), kLongestText));
  ensure(lines_by_splits(text, {delimiter, text.size(), buffer_size}, split_size) ==
             expected_lines(text, delimiter),
         "each line is read once, wherever splits and buffers end");
}

}  // namespace dassie::test
