// The commands of `dassie` that run jobs or ask about them.
#pragma once

#include <filesystem>
#include <vector>

#include "common/arguments.h"

namespace dassie::shell {

/// A command that parses its own arguments, which are in Hadoop's style.
struct Subcommand {
  std::string name;
  std::string summary;
  /// Returns the exit status, if it does not become another program.
  int (*run)(Arguments arguments);
};

std::vector<Subcommand> job_commands();

}  // namespace dassie::shell
