// The commands that check and look after a file system. Each returns its exit status.
#pragma once

#include "common/arguments.h"

namespace dassie::shell {

int fsck(Arguments arguments);
int dfsadmin(Arguments arguments);
int getconf(Arguments arguments);
int restore(Arguments arguments);
int repair(Arguments arguments);

}  // namespace dassie::shell
