// What the streaming codecs have in common. Each supplies only a step of its library.
#pragma once

#include <dassie/streams.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace dassie {

/// Compresses or decompresses one stream.
class Transcoder {
 public:
  virtual ~Transcoder() = default;

  /// Consumes the front of `input` and fills the front of `output`, shrinking both. A compressor
  /// ends its stream once `is_final` is set. Returns whether the stream has ended.
  virtual bool step(std::string_view& input, std::span<char>& output, bool is_final) = 0;
  /// After the end of a stream: the bytes past it that have been taken as well.
  virtual std::string surplus() const { return {}; }
};

using TranscoderFactory = std::unique_ptr<Transcoder> (*)();

std::unique_ptr<Source> decompress_with(TranscoderFactory factory, Source& input);
std::unique_ptr<Sink> compress_with(TranscoderFactory factory, Sink& output);

// stream_codecs.cc
std::unique_ptr<Transcoder> gzip_decoder();
std::unique_ptr<Transcoder> gzip_encoder();
std::unique_ptr<Transcoder> zlib_decoder();
std::unique_ptr<Transcoder> zlib_encoder();
std::unique_ptr<Transcoder> bzip2_decoder();
std::unique_ptr<Transcoder> bzip2_encoder();
std::unique_ptr<Transcoder> zstd_decoder();
std::unique_ptr<Transcoder> zstd_encoder();

}  // namespace dassie
