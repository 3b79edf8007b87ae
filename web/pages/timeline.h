#pragma once

#include <vector>

#include "mapred/proto/jobs.pb.h"
#include "web/pages/html.h"

namespace dassie::web::pages {

/// An attempt, and what stands out about it. It must not outlive the job's report.
struct Run {
  const mapred::JobReport::AttemptReport* report;
  /// Such as "map 7".
  std::string task;
  bool is_map = false;
  /// Its task has had an attempt before.
  bool is_retry = false;
  /// It takes more than twice as long as is usual in its phase.
  bool is_straggler = false;
  int64_t duration_ms = 0;
  /// To its log.
  std::string link;

  /// Such as "retry" and "straggler".
  std::vector<std::string_view> marks() const;
};

/// Failures first, then the others that stand out, then the rest in the order of their start.
std::vector<Run> runs_of(const mapred::JobReport& job, int64_t end_ms);

/// A row of bars for each slot of each worker. Empty if no attempt has times.
Html timeline(const mapred::JobReport& job, std::vector<Run> runs, int64_t end_ms);

}  // namespace dassie::web::pages
