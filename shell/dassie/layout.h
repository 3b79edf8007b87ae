// Where `dassie` finds its other parts. A build has the same layout as an installation.
#pragma once

#include "common/process.h"

namespace dassie::shell {

/// The folder above `bin`.
inline std::filesystem::path prefix() { return own_program().parent_path().parent_path(); }

/// Holds the built-in jobs, the compiler's arguments and Hadoop's command names.
inline std::filesystem::path helper_directory() { return prefix() / "libexec/dassie"; }

}  // namespace dassie::shell
