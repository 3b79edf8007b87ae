// The API for MapReduce jobs. docs/job-api.md is its manual; job.h is the place to start reading.
#pragma once

#include <dassie/mapred/driver.h>
#include <dassie/mapred/job.h>
#include <dassie/mapred/text.h>
