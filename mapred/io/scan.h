// Finds certain bytes, 64 at a time, with the widest vectors that the processor has.
#pragma once

#include <dassie/mapred/text.h>

#include <vector>

namespace dassie::detail {

/// Those that this processor can run, the fastest first.
std::vector<Scanner> usable_scanners();

}  // namespace dassie::detail
