#pragma once

#include <dassie/streams.h>

#include <array>
#include <optional>

#include "client/codec/codec.h"
#include "client/sequence_file/format.h"

namespace dassie::sequence_file {

/// Reads the records that follow the markers from `start` up to `end`, and from the header if
/// `start` is zero. So ranges that adjoin read each record once.
class Reader {
 public:
  struct Record {
    /// Serialized; they last until the next record is read.
    std::string_view key;
    std::string_view value;
    /// Of the record, or of its block.
    uint64_t offset;
  };

  /// `source` reads on from wherever `file` has been moved to.
  Reader(dassie::Reader& file, Source& source, uint64_t start = 0, uint64_t end = UINT64_MAX);

  Writable key_type() const { return key_type_; }
  Writable value_type() const { return value_type_; }

  std::optional<Record> next();

 private:
  /// The lengths of a block's keys, its keys, the lengths of its values, and its values.
  static constexpr size_t kColumns = 4;

  void read_header();
  void move_to(dassie::Reader& file, uint64_t position);
  void skip_to_marker();
  /// Returns false at the end of the range.
  bool pass_markers();
  void read_block();

  /// Up to `count` bytes, which last until the next call.
  std::string_view peek(size_t count);
  std::string_view take(int64_t count);
  int64_t take_number();

  Source& source_;
  uint64_t end_;
  std::string buffer_;
  std::string_view unread_;
  uint64_t position_ = 0;  // Of the first unread byte.

  Writable key_type_ = Writable::kNull;
  Writable value_type_ = Writable::kNull;
  const Codec* codec_ = nullptr;
  bool has_blocks_ = false;
  std::string marker_;

  uint64_t block_offset_ = 0;
  int64_t left_in_block_ = 0;
  std::array<std::string, kColumns> columns_;
  std::array<std::string_view, kColumns> unread_columns_;
};

}  // namespace dassie::sequence_file
