#include "client/sequence_file/reader.h"

#include <utility>

#include "common/bytes.h"
#include "common/error.h"

namespace dassie::sequence_file {
namespace {

constexpr size_t kReadBytes = 64 * kKiB;
/// Of one record or one column of a block, compressed or not.
constexpr size_t kLargestPiece = 256 * kMiB;

std::string_view take_from(std::string_view& bytes, int64_t count) {
  if (count < 0 || count > std::ssize(bytes)) refuse_damaged();
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

}  // namespace

Reader::Reader(dassie::Reader& file, Source& source, uint64_t start, uint64_t end)
    : source_(source), end_(end) {
  move_to(file, 0);
  read_header();
  if (start == 0) return;
  if (start > position_) move_to(file, start);
  skip_to_marker();
}

std::optional<Reader::Record> Reader::next() {
  while (left_in_block_ == 0) {
    if (!pass_markers()) return std::nullopt;
    block_offset_ = position_;
    if (has_blocks_) {
      read_block();
      continue;
    }
    const auto size = load_big_endian<int32_t>(take(sizeof(int32_t)).data());
    const auto key_size = load_big_endian<int32_t>(take(sizeof(int32_t)).data());
    std::string_view value = take(size);
    const std::string_view key = take_from(value, key_size);
    if (codec_) value = columns_.back() = codec_->decompress_all(value, kLargestPiece);
    return Record{key, value, block_offset_};
  }
  --left_in_block_;
  auto& [key_sizes, keys, value_sizes, values] = unread_columns_;
  return Record{take_from(keys, take_vlong(key_sizes)), take_from(values, take_vlong(value_sizes)),
                block_offset_};
}

void Reader::read_header() {
  if (peek(kMagic.size()) != kMagic)
    fail(ErrorKind::kInvalidArgument, "it is not a SequenceFile of version 6");
  take(kMagic.size());
  key_type_ = writable_named(take(take_number()));
  value_type_ = writable_named(take(take_number()));
  const bool is_compressed = take(1).front() != 0;
  has_blocks_ = take(1).front() != 0;
  if (is_compressed) codec_ = &codec_named(take(take_number()));
  if (has_blocks_ && !codec_) refuse_damaged();
  const auto metadata_pairs = load_big_endian<uint32_t>(take(sizeof(uint32_t)).data());
  for (uint64_t text = 0; text < uint64_t{2} * metadata_pairs; ++text) take(take_number());
  marker_ = std::string(kMarkerEscape).append(take(kMarkerBytes));
}

void Reader::move_to(dassie::Reader& file, uint64_t position) {
  file.seek(position);
  position_ = position;
  unread_ = {};
}

void Reader::skip_to_marker() {
  while (position_ < end_) {
    const std::string_view window = peek(kReadBytes);
    const size_t found = window.find(marker_);
    if (found != std::string_view::npos || window.size() < kReadBytes) {
      take(static_cast<int64_t>(std::min(found, window.size())));
      return;
    }
    take(static_cast<int64_t>(window.size() - marker_.size()));
  }
  marker_.clear();
}

bool Reader::pass_markers() {
  if (marker_.empty()) return false;  // None lies in the range.
  while (peek(kMarkerEscape.size()) == kMarkerEscape) {
    if (position_ >= end_) return false;
    if (take(std::ssize(marker_)) != marker_) refuse_damaged();
  }
  return !peek(1).empty();
}

void Reader::read_block() {
  left_in_block_ = take_number();
  if (left_in_block_ < 0) refuse_damaged();
  for (size_t column = 0; column < kColumns; ++column) {
    unread_columns_.at(column) = columns_.at(column) =
        codec_->decompress_all(take(take_number()), kLargestPiece);
  }
}

std::string_view Reader::peek(size_t count) {
  while (unread_.size() < count) {
    buffer_.erase(0, buffer_.size() - unread_.size());
    const size_t kept = buffer_.size();
    buffer_.resize(kept + std::max(kReadBytes, kept));
    buffer_.resize(kept + source_.read_fully(std::span(buffer_).subspan(kept)));
    unread_ = buffer_;
    if (buffer_.size() == kept) break;
  }
  return unread_.substr(0, count);
}

std::string_view Reader::take(int64_t count) {
  if (count < 0 || std::cmp_greater(count, kLargestPiece)) {
    fail(ErrorKind::kInvalidArgument,
         "the SequenceFile is damaged, or has a record past the limit of {} bytes", kLargestPiece);
  }
  peek(count);
  position_ += count;
  return take_from(unread_, count);
}

int64_t Reader::take_number() {
  const std::string_view first = peek(1);
  std::string_view bytes =
      take(first.empty() ? 1 : static_cast<int64_t>(vlong_size(first.front())));
  return take_vlong(bytes);
}

}  // namespace dassie::sequence_file
