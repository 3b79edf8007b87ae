#include "mapred/io/binary_readers.h"

#include "client/sequence_file/reader.h"
#include "common/bytes.h"
#include "common/error.h"

namespace dassie::mapred {
namespace {

using detail::InputRecord;

constexpr size_t kBatchBytes = 256 * kKiB;

class FixedRecords final : public detail::InputReader {
 public:
  FixedRecords(Source& source, size_t size, uint64_t start, uint64_t end)
      : source_(source), size_(size), offset_(start), end_(end) {}

  std::span<const InputRecord> next_batch() override {
    batch_.clear();
    if (offset_ >= end_) return batch_;
    const size_t wanted = divide_up(std::min<uint64_t>(kBatchBytes, end_ - offset_), size_) * size_;
    buffer_.resize(wanted + detail::kInputPadding);
    const size_t received = source_.read_fully({buffer_.data(), wanted});
    if (received % size_ != 0) {
      fail(ErrorKind::kInvalidArgument,
           "it ends with part of a record: its length is not a multiple of {}", size_);
    }
    for (size_t start = 0; start < received; start += size_)
      batch_.push_back({{&buffer_[start], size_}, offset_ + start});
    offset_ += received;
    return batch_;
  }

 private:
  Source& source_;
  size_t size_;
  uint64_t offset_;
  uint64_t end_;
  std::string buffer_;
  std::vector<InputRecord> batch_;
};

class SequenceRecords final : public detail::InputReader {
 public:
  SequenceRecords(Reader& file, Source& source, uint64_t start, uint64_t end)
      : reader_(file, source, start, end) {}

  std::span<const InputRecord> next_batch() override {
    using sequence_file::BytesAs;
    batch_.clear();
    buffer_.clear();
    std::vector<size_t> starts{0};
    while (buffer_.size() < kBatchBytes) {
      const auto record = reader_.next();
      if (!record) break;
      sequence_file::append_as_text(buffer_, reader_.key_type(), record->key, BytesAs::kThemselves);
      batch_.push_back({{}, record->offset, buffer_.size() - starts.back()});
      buffer_ += '\t';
      sequence_file::append_as_text(buffer_, reader_.value_type(), record->value,
                                    BytesAs::kThemselves);
      starts.push_back(buffer_.size());
    }
    buffer_.append(detail::kInputPadding, '\0');
    for (size_t index = 0; index < batch_.size(); ++index) {
      batch_[index].line = {&buffer_[starts[index]], starts[index + 1] - starts[index]};
    }
    return batch_;
  }

 private:
  sequence_file::Reader reader_;
  std::string buffer_;
  std::vector<InputRecord> batch_;
};

}  // namespace

uint64_t fixed_record_size(const Config& settings) {
  constexpr const char* kKey = "fixedlengthinputformat.record.length";
  const int64_t size = settings.get_integer(kKey, 0, 1, 64 * kMiB);
  if (size == 0)
    fail(ErrorKind::kInvalidArgument, "FixedLengthInputFormat needs the setting {}", kKey);
  return size;
}

std::unique_ptr<detail::InputReader> read_fixed_records(Source& source, size_t size, uint64_t start,
                                                        uint64_t end) {
  return std::make_unique<FixedRecords>(source, size, start, end);
}

std::unique_ptr<detail::InputReader> read_sequence_file(Reader& file, Source& source,
                                                        uint64_t start, uint64_t end) {
  return std::make_unique<SequenceRecords>(file, source, start, end);
}

}  // namespace dassie::mapred
