// The lines of a text, found in two ways that must agree.
#pragma once

#include <algorithm>
#include <utility>

#include "client/memory_streams.h"
#include "mapred/io/line_reader.h"

namespace dassie::test {

using Lines = std::vector<std::pair<uint64_t, std::string>>;

/// The definition: the text read in one piece, a byte at a time.
inline Lines expected_lines(const std::string& text, const std::string& delimiter) {
  const auto endings =
      delimiter.empty() ? std::vector<std::string>{"\r\n", "\r", "\n"} : std::vector{delimiter};
  Lines lines;
  std::pair<uint64_t, std::string> line;
  for (size_t at = text.starts_with("\xef\xbb\xbf") ? 3 : 0; at < text.size();) {
    const auto ending = std::ranges::find_if(
        endings, [&](const std::string& one) { return text.compare(at, one.size(), one) == 0; });
    if (ending == endings.end()) {
      line.second += text[at++];
    } else {
      at += ending->size();
      lines.push_back(std::exchange(line, {at, ""}));
    }
  }
  if (!line.second.empty()) lines.push_back(line);
  return lines;
}

inline Lines lines_by_splits(const std::string& text, const mapred::LineFormat& format,
                             size_t split_size) {
  Lines lines;
  for (size_t start = 0; start < text.size(); start += split_size) {
    MemorySource file(text);
    const uint64_t position = mapred::find_reading_start(file, format, start);
    file.seek(position);
    mapred::LineReader reader(file, position, {start, std::min(start + split_size, text.size())},
                              format);
    for (auto batch = reader.next_batch(); !batch.empty(); batch = reader.next_batch()) {
      for (const detail::InputRecord& record : batch)
        lines.emplace_back(record.offset, record.line);
    }
  }
  return lines;
}

}  // namespace dassie::test
