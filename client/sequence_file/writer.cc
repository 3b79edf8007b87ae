#include "client/sequence_file/writer.h"

#include <utility>

#include "common/bytes.h"
#include "common/crypto.h"
#include "common/error.h"

namespace dassie::sequence_file {
namespace {

// Hadoop's defaults.
constexpr size_t kBytesBetweenMarkers = 100 * kKiB;
constexpr size_t kBlockBytes = 1'000'000;

void append_sized(std::string& out, std::string_view bytes) {
  append_vlong(out, std::ssize(bytes));
  out += bytes;
}

}  // namespace

void Writer::write(const WritableValue& key, const WritableValue& value) {
  if (!types_) write_header(key.type, value.type);
  if (types_ != std::pair(key.type, value.type)) {
    fail(ErrorKind::kInvalidArgument, "all records of a SequenceFile must have the same types");
  }
  const std::string key_bytes = serialize(key);
  std::string value_bytes = serialize(value);
  if (has_blocks_) {
    auto& [key_sizes, keys, value_sizes, values] = columns_;
    append_vlong(key_sizes, std::ssize(key_bytes));
    keys += key_bytes;
    append_vlong(value_sizes, std::ssize(value_bytes));
    values += value_bytes;
    ++records_in_block_;
    if (key_sizes.size() + keys.size() + values.size() >= kBlockBytes) end_section();
    return;
  }
  if (records_.size() >= kBytesBetweenMarkers) {
    end_section();
    records_ = marker_;
  }
  if (codec_) value_bytes = codec_->compress_all(value_bytes);
  append_big_endian(records_, static_cast<uint32_t>(key_bytes.size() + value_bytes.size()));
  append_big_endian(records_, static_cast<uint32_t>(key_bytes.size()));
  records_.append(key_bytes).append(value_bytes);
}

void Writer::close() {
  if (!types_) write_header(Writable::kText, Writable::kText);
  end_section();
}

void Writer::write_header(Writable key_type, Writable value_type) {
  types_ = {key_type, value_type};
  std::string header(kMagic);
  append_sized(header, class_name(key_type));
  append_sized(header, class_name(value_type));
  header += static_cast<char>(codec_ != nullptr);
  header += static_cast<char>(has_blocks_);
  if (codec_) append_sized(header, codec_->qualified_class());
  append_big_endian<uint32_t>(header, 0);  // No metadata.
  const std::string marker = random_bytes(kMarkerBytes);
  marker_ = std::string(kMarkerEscape) + marker;
  sink_.write(header + marker);
}

void Writer::end_section() {
  if (records_in_block_ > 0) {
    records_ = marker_;
    append_vlong(records_, std::exchange(records_in_block_, 0));
    for (std::string& column : columns_)
      append_sized(records_, codec_->compress_all(std::exchange(column, {})));
  }
  sink_.write(std::exchange(records_, {}));
}

}  // namespace dassie::sequence_file
