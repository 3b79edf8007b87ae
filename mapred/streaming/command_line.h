#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace dassie::streaming {

/// Where a program is looked for: in the working directory, and then along PATH.
struct Search {
  std::filesystem::path directory;
  std::string path;
};

/// The program and arguments that a -mapper, -combiner or -reducer stands for. Words are split at
/// spaces outside quotes, and no shell is involved.
///
/// Throws kInvalidArgument, naming the cause, if it is missing or is a script that cannot start.
std::vector<std::string> resolve_command(std::string_view text, const Search& search);

}  // namespace dassie::streaming
