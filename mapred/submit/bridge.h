// Lets a job's program be the mapper and the reducer of another engine, such as Hadoop Streaming.
//
// Between the two, a pair is a line of three fields in hexadecimal, which sort as their bytes do:
// the part of the key that decides its group, the rest of the key, and the value.
#pragma once

#include <dassie/mapred/engine.h>

#include "common/arguments.h"

namespace dassie::mapred {

/// `arguments` are --mapper or --reducer, and then settings. Reads standard input, writes standard
/// output, and reports counters on standard error.
void run_as_filter(const detail::JobDefinition& definition, Arguments arguments);

}  // namespace dassie::mapred
