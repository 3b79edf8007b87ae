#include "client/codec/block_codecs.h"

#include <lz4.h>
#include <snappy.h>

#include <array>
#include <optional>

#include "common/bytes.h"
#include "common/error.h"

namespace dassie {
namespace {

/// Hadoop reads pieces of up to 256 KiB by default, compressed or not.
constexpr size_t kWrittenPieceBytes = 128 * kKiB;
constexpr size_t kLargestPiece = 64 * kMiB;

struct PieceCodec {
  std::string_view name;
  /// Returns the plain length, or nothing if the piece is damaged or does not fit.
  std::optional<size_t> (*decode)(std::string_view piece, std::span<char> plain);
  std::string (*encode)(std::string_view plain);
};

constexpr PieceCodec kSnappy{
    "snappy",
    [](std::string_view piece, std::span<char> plain) -> std::optional<size_t> {
      size_t length = 0;
      const bool valid = snappy::GetUncompressedLength(piece.data(), piece.size(), &length) &&
                         length <= plain.size() &&
                         snappy::RawUncompress(piece.data(), piece.size(), plain.data());
      return valid ? std::optional(length) : std::nullopt;
    },
    [](std::string_view plain) {
      std::string piece;
      snappy::Compress(plain.data(), plain.size(), &piece);
      return piece;
    }};

constexpr PieceCodec kLz4{
    "lz4",
    [](std::string_view piece, std::span<char> plain) -> std::optional<size_t> {
      const int length =
          LZ4_decompress_safe(piece.data(), plain.data(), static_cast<int>(piece.size()),
                              static_cast<int>(plain.size()));
      return length < 0 ? std::nullopt : std::optional<size_t>(length);
    },
    [](std::string_view plain) {
      const auto size = static_cast<int>(plain.size());
      std::string piece(LZ4_compressBound(size), '\0');
      piece.resize(
          LZ4_compress_default(plain.data(), piece.data(), size, static_cast<int>(piece.size())));
      return piece;
    }};

class BlockDecompressor final : public Source {
 public:
  BlockDecompressor(const PieceCodec& codec, Source& input) : codec_(codec), input_(input) {}

  size_t read(std::span<char> buffer) override {
    while (unread_.empty()) {
      if (left_in_block_ > 0) {
        decode_piece();
      } else if (const auto length = read_length()) {
        left_in_block_ = *length;
      } else {
        return 0;
      }
    }
    const size_t count = unread_.copy(buffer.data(), buffer.size());
    unread_.remove_prefix(count);
    return count;
  }

 private:
  std::optional<uint32_t> read_length() {
    std::array<char, sizeof(uint32_t)> bytes{};
    const size_t count = input_.read_fully(bytes);
    if (count == 0) return std::nullopt;
    if (count < bytes.size()) refuse();
    return load_big_endian<uint32_t>(bytes.data());
  }

  void decode_piece() {
    const size_t size = read_length().value_or(0);
    if (size == 0 || size > kLargestPiece) refuse();
    piece_.resize(size);
    plain_.resize(std::min(left_in_block_, kLargestPiece));
    const auto length =
        input_.read_fully(piece_) == size ? codec_.decode(piece_, plain_) : std::nullopt;
    if (!length) refuse();
    left_in_block_ -= *length;
    unread_ = {plain_.data(), *length};
  }

  [[noreturn]] void refuse() const {
    fail(ErrorKind::kInvalidArgument,
         "the data is damaged or cut short, or is not in Hadoop's {} format", codec_.name);
  }

  const PieceCodec& codec_;
  Source& input_;
  size_t left_in_block_ = 0;
  std::string piece_;
  std::string plain_;
  std::string_view unread_;
};

class BlockCompressor final : public Sink {
 public:
  BlockCompressor(const PieceCodec& codec, Sink& output) : codec_(codec), output_(output) {}

  void write(std::string_view data) override {
    while (!data.empty()) {
      const size_t count = std::min(data.size(), kWrittenPieceBytes - plain_.size());
      plain_.append(data.substr(0, count));
      data.remove_prefix(count);
      if (plain_.size() == kWrittenPieceBytes) write_block();
    }
  }

  void close() override {
    if (!plain_.empty() || !has_written_) write_block();
  }

 private:
  void write_block() {
    std::string block;
    append_big_endian(block, static_cast<uint32_t>(plain_.size()));
    if (!plain_.empty()) {
      const std::string piece = codec_.encode(plain_);
      append_big_endian(block, static_cast<uint32_t>(piece.size()));
      block += piece;
    }
    output_.write(block);
    plain_.clear();
    has_written_ = true;
  }

  const PieceCodec& codec_;
  Sink& output_;
  std::string plain_;
  bool has_written_ = false;
};

}  // namespace

std::unique_ptr<Source> decompress_snappy(Source& input) {
  return std::make_unique<BlockDecompressor>(kSnappy, input);
}
std::unique_ptr<Sink> compress_snappy(Sink& output) {
  return std::make_unique<BlockCompressor>(kSnappy, output);
}
std::unique_ptr<Source> decompress_lz4(Source& input) {
  return std::make_unique<BlockDecompressor>(kLz4, input);
}
std::unique_ptr<Sink> compress_lz4(Sink& output) {
  return std::make_unique<BlockCompressor>(kLz4, output);
}

}  // namespace dassie
