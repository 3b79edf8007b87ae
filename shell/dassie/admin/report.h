// What `dassie dfsadmin` prints about the datanodes.
#pragma once

#include "shell/dassie/admin/console.h"

namespace dassie::shell {

/// The arguments choose among -live, -dead and -decommissioning.
void print_report(Console& console, const Arguments& arguments);
void print_topology(Console& console, const Arguments& arguments);

}  // namespace dassie::shell
