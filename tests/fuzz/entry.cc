#include "tests/fuzz/fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    dassie::test::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const dassie::Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a good answer.
  }
  return 0;
}
