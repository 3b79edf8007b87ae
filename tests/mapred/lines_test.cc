#include "tests/mapred/lines.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "mapred/io/scan.h"

namespace dassie::test {
namespace {

std::string random_text(std::mt19937& random, std::string_view alphabet, size_t most) {
  std::string text(random() % (most + 1), ' ');
  for (char& byte : text) byte = alphabet[random() % alphabet.size()];
  return text;
}

TEST(Lines, AreEachReadOnceWhereverSplitsAndBuffersEnd) {
  std::mt19937 random(1);
  for (const std::string delimiter : {"", ";", "\n\n", "AAB", "ABA", "\r\n"}) {
    for (int round = 0; round < 150; ++round) {
      const std::string alphabet = (delimiter.empty() ? "\r\n" : delimiter + delimiter) + "x";
      const std::string text = (round % 4 == 0 ? "\xef\xbb\xbf" : "") +
                               random_text(random, alphabet, round < 140 ? 24 : 150);
      const Lines expected = expected_lines(text, delimiter);
      for (size_t split_size = 1; split_size <= text.size(); ++split_size) {
        for (const size_t buffer_size : {1, 2, 5, 1000}) {
          ASSERT_EQ(lines_by_splits(text, {delimiter, 1000, buffer_size}, split_size), expected)
              << testing::PrintToString(std::tuple(text, delimiter, split_size, buffer_size));
        }
      }
    }
  }
}

TEST(Scanners, AgreeWithTheDefinitionOnEveryByteAndSize) {
  std::string bytes;
  for (int value = 0; value < 256 + 64; ++value) bytes += static_cast<char>(value);
  for (const detail::Scanner& scanner : detail::usable_scanners()) {
    for (size_t start = 0; start < 256; ++start) {
      uint64_t blanks = UINT64_MAX;
      uint64_t ends = 0;
      for (size_t size = 1; size <= 64; ++size) {
        const char last = bytes[start + size - 1];
        if (!std::string_view(" \t\f\r\n").contains(last)) blanks ^= uint64_t{1} << (size - 1);
        if (last == '\r' || last == '\n') ends |= uint64_t{1} << (size - 1);
        ASSERT_EQ(scanner.find_blanks(&bytes[start], size), blanks) << scanner.name;
        ASSERT_EQ(scanner.find_line_ends(&bytes[start], size), ends) << scanner.name;
      }
    }
  }
}

TEST(Words, AreThoseThatAStreamFinds) {
  std::mt19937 random(2);
  for (int round = 0; round < 3000; ++round) {
    const std::string text =
        random_text(random, round % 2 == 0 ? "ab \t" : std::string(90, 'a') + " ", 260);
    std::istringstream stream(text);
    const std::vector<std::string> expected(std::istream_iterator<std::string>(stream), {});
    std::vector<std::string> found;
    for (const std::string_view word : words(text)) found.emplace_back(word);
    ASSERT_EQ(found, expected) << text;
  }
}

}  // namespace
}  // namespace dassie::test
