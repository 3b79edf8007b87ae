// Compiles a job's source against the libraries that this program was built with.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace dassie::shell {

/// The compiler's messages go to standard error.
void compile(const std::filesystem::path& source, const std::filesystem::path& program,
             const std::vector<std::string>& extra_arguments);

/// Returns the program, which is compiled again only if the source, a header that it includes or
/// one of the libraries has changed.
std::filesystem::path compile_cached(const std::filesystem::path& source);

}  // namespace dassie::shell
