#pragma once

#include <dassie/streams.h>

namespace dassie {

/// Reads bytes that outlive it.
class MemorySource final : public Reader {
 public:
  explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}

  size_t read(std::span<char> buffer) override {
    const size_t count = read_at(position_, buffer);
    position_ += count;
    return count;
  }

  size_t read_at(uint64_t offset, std::span<char> buffer) override {
    return offset < bytes_.size() ? bytes_.copy(buffer.data(), buffer.size(), offset) : 0;
  }

  void seek(uint64_t position) override { position_ = position; }
  uint64_t length() const override { return bytes_.size(); }

 private:
  std::string_view bytes_;
  uint64_t position_ = 0;
};

struct MemorySink final : Sink {
  void write(std::string_view data) override { bytes += data; }
  void close() override {}

  std::string bytes;
};

}  // namespace dassie
