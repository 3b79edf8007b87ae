// What Hadoop's command lines are in Dassie.
#pragma once

#include "common/arguments.h"

namespace dassie::shell {

/// Takes a command line such as `hdfs dfs -ls`, and gives one that starts with `dassie` or `dfs`,
/// or with `java` and a class. It is empty for a daemon that Dassie has no need of.
Arguments translate(const std::string& program, Arguments arguments);

}  // namespace dassie::shell
