#include "client/codec/transcoder.h"

#include <string>

#include "common/bytes.h"
#include "common/error.h"

namespace dassie {
namespace {

constexpr size_t kBufferBytes = 64 * kKiB;

class Decompressor final : public Source {
 public:
  Decompressor(TranscoderFactory factory, Source& input) : factory_(factory), input_(input) {}

  size_t read(std::span<char> buffer) override {
    // The libraries count in 32 bits.
    buffer = buffer.first(std::min<size_t>(buffer.size(), 1024 * kMiB));
    std::span<char> room = buffer;
    while (room.size() == buffer.size() && !room.empty()) {
      const bool input_ended = !refill();
      if (!decoder_ && !start_stream()) break;
      if (decoder_->step(unread_, room, input_ended)) {
        if (const std::string surplus = decoder_->surplus(); !surplus.empty())
          unread_ = returned_ = surplus + std::string(unread_);
        decoder_.reset();
      } else if (input_ended && room.size() == buffer.size()) {
        fail(ErrorKind::kInvalidArgument, "the compressed data is cut short");
      }
    }
    return buffer.size() - room.size();
  }

 private:
  /// Returns whether there is input.
  bool refill() {
    if (unread_.empty()) unread_ = {buffer_.data(), input_.read(buffer_)};
    return !unread_.empty();
  }

  /// Zeros may pad a stream, as on a tape.
  bool start_stream() {
    while (refill()) {
      if (streams_ > 0)
        unread_.remove_prefix(std::min(unread_.find_first_not_of('\0'), unread_.size()));
      if (unread_.empty()) continue;
      ++streams_;
      decoder_ = factory_();
      return true;
    }
    return false;
  }

  TranscoderFactory factory_;
  Source& input_;
  std::string buffer_ = std::string(kBufferBytes, '\0');
  std::string returned_;
  std::string_view unread_;  // In one of those two.
  std::unique_ptr<Transcoder> decoder_;
  size_t streams_ = 0;
};

class Compressor final : public Sink {
 public:
  Compressor(TranscoderFactory factory, Sink& output) : encoder_(factory()), output_(output) {}

  void write(std::string_view data) override {
    while (!data.empty()) {
      std::string_view piece = data.substr(0, kMiB);
      data.remove_prefix(piece.size());
      while (!piece.empty()) step(piece, /*is_final=*/false);
    }
  }

  void close() override {
    std::string_view nothing;
    for (bool ended = false; !ended;) ended = step(nothing, /*is_final=*/true);
  }

 private:
  bool step(std::string_view& input, bool is_final) {
    std::span<char> room = buffer_;
    const bool ended = encoder_->step(input, room, is_final);
    output_.write({buffer_.data(), room.data()});
    return ended;
  }

  std::unique_ptr<Transcoder> encoder_;
  Sink& output_;
  std::string buffer_ = std::string(kBufferBytes, '\0');
};

}  // namespace

std::unique_ptr<Source> decompress_with(TranscoderFactory factory, Source& input) {
  return std::make_unique<Decompressor>(factory, input);
}

std::unique_ptr<Sink> compress_with(TranscoderFactory factory, Sink& output) {
  return std::make_unique<Compressor>(factory, output);
}

}  // namespace dassie
