#pragma once

#include <dassie/streams.h>

#include <array>
#include <optional>

#include "client/codec/codec.h"
#include "client/sequence_file/format.h"

namespace dassie::sequence_file {

/// Writes a SequenceFile, whose classes are those of its first record, or Text if it has none.
class Writer {
 public:
  /// With a codec, it compresses each value, or else blocks of whole records.
  Writer(Sink& sink, const Codec* codec, bool compresses_blocks)
      : sink_(sink), codec_(codec), has_blocks_(codec != nullptr && compresses_blocks) {}

  void write(const WritableValue& key, const WritableValue& value);
  /// Does not close the sink.
  void close();

 private:
  void write_header(Writable key_type, Writable value_type);
  void end_section();

  Sink& sink_;
  const Codec* codec_;
  bool has_blocks_;
  std::optional<std::pair<Writable, Writable>> types_;
  std::string marker_;
  /// What lies between two markers: records, or the four columns of a block.
  std::string records_;
  std::array<std::string, 4> columns_;
  int64_t records_in_block_ = 0;
};

}  // namespace dassie::sequence_file
