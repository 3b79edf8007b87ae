#pragma once

#include <unistd.h>

#include "common/error.h"
#include "common/home.h"

namespace dassie::shell {

/// Where compiled jobs and fetched jars are kept: in the home, unless that is another user's.
inline std::filesystem::path cache_folder(const Home& home) {
  if (!std::filesystem::exists(home.root()) || ::access(home.root().c_str(), W_OK) == 0)
    return home.root();
  const char* own = std::getenv("HOME");
  if (own == nullptr) fail(ErrorKind::kInvalidArgument, "HOME is not set");
  return std::filesystem::path(own) / ".cache/dassie";
}

}  // namespace dassie::shell
