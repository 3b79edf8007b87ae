// The input is a place to split at, and a file.
#include "client/memory_streams.h"
#include "client/sequence_file/reader.h"
#include "tests/fuzz/fuzz.h"

namespace dassie::test {
namespace {

void read_range(std::string_view bytes, uint64_t start, uint64_t end) {
  using namespace sequence_file;
  MemorySource file(bytes);
  sequence_file::Reader reader(file, file, start, end);
  for (std::string text; const auto record = reader.next(); text.clear()) {
    ensure(record->offset >= start && record->offset < bytes.size(), "a record lies in its range");
    append_as_text(text, reader.key_type(), record->key, BytesAs::kThemselves);
    append_as_text(text, reader.value_type(), record->value, BytesAs::kHex);
  }
}

}  // namespace

void fuzz(std::string_view input) {
  const uint64_t split = take_choice(input);
  if (split > 0) read_range(input, split, UINT64_MAX);
  read_range(input, 0, split > 0 ? split : UINT64_MAX);
}

}  // namespace dassie::test
