#pragma once

#include <filesystem>
#include <string>

namespace dassie {

/// An unused name under which to keep what is about to be replaced, such as "store.old-2".
inline std::filesystem::path name_to_set_aside(const std::filesystem::path& path) {
  for (int number = 1;; ++number) {
    std::filesystem::path name = path.native() + ".old-" + std::to_string(number);
    if (!std::filesystem::exists(name)) return name;
  }
}

}  // namespace dassie
