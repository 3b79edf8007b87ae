// The commands of `dfs`, by topic. Each list is in the file of its name.
#pragma once

#include "shell/dfs/command.h"

namespace dassie::dfs {

Commands copy_commands();
Commands edit_commands();
Commands inspect_commands();
Commands list_commands();
Commands permission_commands();
Commands read_commands();
Commands remove_commands();
Commands space_commands();
Commands xattr_commands();

}  // namespace dassie::dfs
