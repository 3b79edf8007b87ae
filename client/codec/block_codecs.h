// Hadoop's own framing of Snappy and LZ4, which is not that of their command-line tools. A block is
// its plain length, then compressed pieces that each follow their own length.
#pragma once

#include <dassie/streams.h>

#include <memory>

namespace dassie {

std::unique_ptr<Source> decompress_snappy(Source& input);
std::unique_ptr<Sink> compress_snappy(Sink& output);
std::unique_ptr<Source> decompress_lz4(Source& input);
std::unique_ptr<Sink> compress_lz4(Sink& output);

}  // namespace dassie
