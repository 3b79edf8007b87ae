#pragma once

#include "common/clock.h"
#include "mapred/proto/jobs.pb.h"

namespace dassie::mapred {

/// Shows a job's progress on standard error: in one line on a terminal, and otherwise in a new line
/// at most each second.
class ProgressPrinter {
 public:
  ProgressPrinter();
  ~ProgressPrinter();

  void show(const JobReport& report);

 private:
  bool is_terminal_;
  std::string line_;
  Instant printed_;
};

}  // namespace dassie::mapred
