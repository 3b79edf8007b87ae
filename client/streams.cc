#include <dassie/streams.h>

#include <memory>

#include "common/transfer/packet.h"

namespace dassie {

size_t Source::read_fully(std::span<char> buffer) {
  size_t filled = 0;
  while (const size_t count = read(buffer.subspan(filled))) filled += count;
  return filled;
}

std::string Source::read_to_end() {
  constexpr size_t kFirstRead = 4096;
  std::string content;
  for (size_t filled = 0;;) {
    content.resize(std::max(kFirstRead, 2 * filled));
    filled += read_fully(std::span(content).subspan(filled));
    if (filled < content.size()) return content.substr(0, filled);
  }
}

uint64_t copy(Source& source, Sink& sink, uint64_t limit) {
  using Buffer = std::array<char, transfer::kPacketDataBytes>;
  const auto buffer = std::make_unique_for_overwrite<Buffer>();
  uint64_t copied = 0;
  while (const size_t count =
             source.read({buffer->data(), std::min(buffer->size(), limit - copied)})) {
    sink.write({buffer->data(), count});
    copied += count;
  }
  return copied;
}

}  // namespace dassie
