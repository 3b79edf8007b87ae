// Jobs in Java. Hadoop's local runner runs them on this machine; the scheduler only keeps track.
#pragma once

#include "common/arguments.h"

namespace dassie::shell {

/// `dassie jar`. Returns the program's exit status.
int run_jar(Arguments arguments);

/// `dassie classpath`.
int print_classpath(Arguments arguments);

}  // namespace dassie::shell
