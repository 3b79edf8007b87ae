#include "mapred/io/line_reader.h"

#include <dassie/mapred/text.h>

#include "common/bytes.h"
#include "common/error.h"

namespace dassie::mapred {
namespace {

constexpr const char* kLongestLineKey = "dassie.input.max-line-size";
constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
/// Past its split, a reader needs only the rest of one line, which is probably on another node.
constexpr size_t kFirstReadPastEnd = 4 * kKiB;

}  // namespace

LineFormat LineFormat::from(const Config& settings) {
  return {settings.get("textinputformat.record.delimiter", ""),
          settings.get_size(kLongestLineKey, 64 * kMiB), 256 * kKiB};
}

uint64_t find_reading_start(Reader& file, const LineFormat& format, uint64_t split_start) {
  const std::string& delimiter = format.delimiter;
  // Only a reader from the first byte knows whether it is in a byte order mark.
  if (split_start < kUtf8Mark.size()) return 0;
  if (delimiter.size() <= 1) return split_start;
  // A reader of the whole file has no match under way at a place that no occurrence lies across.
  // Occurrences of a delimiter such as "\n\n" can overlap, so that place may be far back.
  const size_t reach = delimiter.size() - 1;
  uint64_t place = split_start;
  const uint64_t widest = format.read_bytes + 2 * reach;
  for (uint64_t span = 2 * delimiter.size(); place > 0; span = std::min(2 * span, widest)) {
    const uint64_t first = place - std::min(place, span);
    std::string window(place - first + reach, '\0');
    window.resize(file.read_at(first, window));
    for (; place > 0 && (first == 0 || place >= first + reach); --place) {
      const size_t from = place - first - std::min(place - first, reach);
      if (!std::string_view(window).substr(from, place - first - from + reach).contains(delimiter))
        return place < kUtf8Mark.size() ? 0 : place;
    }
  }
  return 0;
}

LineReader::LineReader(Source& source, uint64_t position, LineRange range, LineFormat format)
    : source_(source),
      range_(range),
      format_(std::move(format)),
      buffer_offset_(position),
      line_offset_(position) {
  if (position == 0) skip_byte_order_mark();
}

std::span<const detail::InputRecord> LineReader::next_batch() {
  batch_.clear();
  while (batch_.empty() && !done_) {
    refill();
    if (format_.delimiter.empty()) {
      find_standard_lines();
    } else {
      find_delimited_lines();
    }
    if (source_ended_) {
      if (line_start_ < filled_) take_line(filled_, filled_);
      done_ = true;
    } else if (range_.start > 0 && line_offset_ <= range_.start) {
      // The line is another split's, so none of it is kept, and it is not followed past this one.
      line_start_ = scanned_;
      done_ = buffer_offset_ + scanned_ > range_.end;
    } else if (!done_ && scanned_ - line_start_ > format_.longest_line) {
      take_line(scanned_, scanned_);
    }
  }
  return batch_;
}

void LineReader::refill() {
  std::memmove(buffer_.data(), buffer_.data() + line_start_,
               line_start_ > 0 ? filled_ - line_start_ : 0);
  buffer_offset_ += line_start_;
  filled_ -= line_start_;
  scanned_ -= std::exchange(line_start_, 0);
  if (source_ended_) return;

  const uint64_t position = buffer_offset_ + filled_;
  const uint64_t wanted = position < range_.end
                              ? range_.end - position
                              : std::max(kFirstReadPastEnd, position - range_.end);
  const size_t count = std::min<uint64_t>(wanted, format_.read_bytes);
  buffer_.resize(std::max(buffer_.size(), filled_ + count + detail::kInputPadding));
  const size_t received = source_.read({&buffer_[filled_], count});
  filled_ += received;
  source_ended_ = received == 0;
}

void LineReader::skip_byte_order_mark() {
  while (filled_ < kUtf8Mark.size() && !source_ended_) refill();
  const std::string_view start(buffer_.data(), filled_);
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    fail(ErrorKind::kInvalidArgument,
         "it is UTF-16 text, by its byte order mark; convert it with `iconv -f UTF-16 -t UTF-8`");
  }
  if (start.starts_with(kUtf8Mark)) line_start_ = scanned_ = kUtf8Mark.size();
}

void LineReader::find_standard_lines() {
  // A CR at the end must wait, since an LF may follow.
  const bool may_continue = !source_ended_ && filled_ > scanned_ && buffer_[filled_ - 1] == '\r';
  const size_t limit = filled_ - (may_continue ? 1 : 0);
  const char* bytes = buffer_.data();
  for (size_t window = scanned_; window < limit; window += detail::kScanBytes) {
    for (uint64_t ends = detail::best_scanner.find_line_ends(bytes + window, limit - window);
         ends != 0; ends &= ends - 1) {
      const size_t end = window + std::countr_zero(ends);
      if (end < line_start_) continue;  // The LF of a CRLF.
      const bool is_pair = bytes[end] == '\r' && end + 1 < filled_ && bytes[end + 1] == '\n';
      take_line(end, end + (is_pair ? 2 : 1));
    }
  }
  scanned_ = limit;
}

void LineReader::find_delimited_lines() {
  const std::string& delimiter = format_.delimiter;
  while (const void* found =
             ::memmem(&buffer_[scanned_], filled_ - scanned_, delimiter.data(), delimiter.size())) {
    const size_t end = static_cast<const char*>(found) - buffer_.data();
    scanned_ = end + delimiter.size();
    take_line(end, scanned_);
  }
  scanned_ = std::max(scanned_, filled_ - std::min(filled_, delimiter.size() - 1));
}

void LineReader::take_line(size_t end, size_t next) {
  if (!done_ && (range_.start == 0 || line_offset_ > range_.start)) {
    if (end - line_start_ > format_.longest_line) {
      fail(ErrorKind::kInvalidArgument, "the line at byte {} is longer than {} bytes ({})",
           line_offset_, format_.longest_line, kLongestLineKey);
    }
    batch_.push_back({{&buffer_[line_start_], end - line_start_}, line_offset_});
  }
  line_start_ = next;
  line_offset_ = buffer_offset_ + next;
  done_ = line_offset_ > range_.end;
}

}  // namespace dassie::mapred
