#pragma once

#include <cstdint>
#include <string>

namespace dassie {

/// As Hadoop prints it, such as "3.8 K".
std::string human_size(uint64_t bytes);

}  // namespace dassie
