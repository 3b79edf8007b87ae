#pragma once

#include <cstdint>
#include <string_view>

#include "common/error.h"

namespace dassie::test {

/// Each target defines this. It may throw Error; any other exception, or a crash, is a finding.
void fuzz(std::string_view input);

/// Takes a byte off the front, to choose a parameter with.
inline uint8_t take_choice(std::string_view& input) {
  if (input.empty()) return 0;
  const auto choice = static_cast<uint8_t>(input.front());
  input.remove_prefix(1);
  return choice;
}

}  // namespace dassie::test
