#pragma once

#include "common/arguments.h"

namespace dassie::shell {

/// `dassie job`.
int run_job_command(Arguments arguments);

}  // namespace dassie::shell
