#pragma once

#include <dassie/mapred/engine.h>
#include <dassie/streams.h>

#include <string>
#include <vector>

namespace dassie::mapred {

struct LineFormat {
  /// If empty, LF, CRLF and CR each end a line.
  std::string delimiter;
  size_t longest_line;
  size_t read_bytes;

  static LineFormat from(const Config& settings);
};

/// The lines of a split. As in Hadoop, they are those that start after `start` and no later than
/// `end`, and the file's first line if `start` is zero. So each is read exactly once.
struct LineRange {
  uint64_t start = 0;
  uint64_t end = UINT64_MAX;
};

/// Where to start reading in order to find the lines of a split. That is before the split if a
/// delimiter may lie across its start.
uint64_t find_reading_start(Reader& file, const LineFormat& format, uint64_t split_start);

class LineReader final : public detail::InputReader {
 public:
  /// `source` is at byte `position` of the file. A UTF-8 byte order mark is dropped; one of UTF-16
  /// is refused.
  LineReader(Source& source, uint64_t position, LineRange range, LineFormat format);

  std::span<const detail::InputRecord> next_batch() override;

 private:
  void refill();
  void skip_byte_order_mark();
  void find_standard_lines();
  void find_delimited_lines();
  /// Takes the line up to `end`; the next starts at `next`.
  void take_line(size_t end, size_t next);

  Source& source_;
  LineRange range_;
  LineFormat format_;
  std::string buffer_;
  uint64_t buffer_offset_;  // Of its first byte, in the file.
  size_t filled_ = 0;
  size_t line_start_ = 0;
  size_t scanned_ = 0;
  uint64_t line_offset_;
  bool source_ended_ = false;
  bool done_ = false;
  std::vector<detail::InputRecord> batch_;
};

}  // namespace dassie::mapred
