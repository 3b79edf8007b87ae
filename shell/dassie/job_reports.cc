#include "shell/dassie/job_reports.h"

#include <fmt/core.h>

#include <boost/algorithm/string.hpp>

#include "common/error.h"
#include "common/text.h"
#include "common/time_text.h"
#include "mapred/counters.h"
#include "mapred/submit/scheduler_client.h"

namespace dassie::shell {
namespace {

using mapred::JobReport;

void list(mapred::SchedulerClient& scheduler, bool includes_ended) {
  mapred::JobList list = scheduler.list();
  std::vector<JobReport> jobs(list.jobs().begin(), list.jobs().end());
  std::erase_if(jobs, [&](const JobReport& job) {
    return !includes_ended && job.state() != JobReport::RUNNING;
  });
  constexpr std::string_view kRow = "{:<23} {:<9} {:<19} {:>4} {:>6}  {:<10} {}\n";
  fmt::print("Total jobs:{}\n", jobs.size());
  fmt::print(kRow, "JobId", "State", "StartTime", "Map", "Reduce", "UserName", "JobName");
  for (const JobReport& job : jobs) {
    fmt::print(kRow, job.id(), JobReport::State_Name(job.state()), time_text(job.started_ms()),
               fmt::format("{}%", job.map_percent()), fmt::format("{}%", job.reduce_percent()),
               escape_controls(job.user()), escape_controls(job.name()));
  }
}

void print_status(const JobReport& job) {
  const int64_t end_ms = job.has_finished_ms() ? job.finished_ms() : wall_time_ms();
  fmt::print(
      "Job: {}\nName: {}\nUser: {}\nOutput: {}\nJob state: {}\nStarted: {}\nElapsed: {:.1f} s\n",
      job.id(), escape_controls(job.name()), escape_controls(job.user()),
      escape_controls(job.output_uri()), JobReport::State_Name(job.state()),
      time_text(job.started_ms()), static_cast<double>(end_ms - job.started_ms()) / 1000);
  fmt::print(
      "Number of maps: {}\nNumber of reduces: {}\nmap() completion: {:.2f}\nreduce() completion: "
      "{:.2f}\n",
      job.maps(), job.reducers(), job.map_percent() / 100.0, job.reduce_percent() / 100.0);
  if (!job.diagnosis().empty()) fmt::print("Diagnosis: {}\n", job.diagnosis());
  fmt::print("{}", mapred::format_counters(job.counters()));
}

void print_logs(const JobReport& job, const std::string& only_attempt) {
  bool is_found = only_attempt.empty();
  for (const JobReport::AttemptReport& attempt : job.attempts()) {
    if (!only_attempt.empty() && attempt.id() != only_attempt) continue;
    is_found = true;
    fmt::print("== {} on {}: {}{}\n", attempt.id(), attempt.worker(),
               JobReport::State_Name(attempt.state()),
               attempt.has_failure() ? ", " + escape_controls(attempt.failure()) : "");
    for (const std::string_view line : split(attempt.log(), '\n'))
      fmt::print("{}\n", boost::replace_all_copy(escape_controls(line), "\\x09", "\t"));
  }
  if (!is_found) fail(ErrorKind::kNotFound, "{} has no attempt {}", job.id(), only_attempt);
}

void print_counter(const JobReport& job, const std::string& group, const std::string& name) {
  const auto value = mapred::find_counter(job.counters(), group, name);
  if (!value) fail(ErrorKind::kNotFound, "{} has no counter '{}' in '{}'", job.id(), name, group);
  fmt::print("{}\n", *value);
}

}  // namespace

int run_job_command(Arguments arguments) {
  Config config = take_settings(arguments);
  const std::string action = arguments.empty() ? "" : take_front(arguments);
  const size_t count = arguments.size();
  const bool is_valid = (action == "-list" && (count == 0 || arguments == Arguments{"all"})) ||
                        ((action == "-status" || action == "-kill") && count == 1) ||
                        (action == "-logs" && (count == 1 || count == 2)) ||
                        (action == "-counter" && count == 3);
  if (!is_valid) {
    fail(ErrorKind::kUsage,
         "usage: dassie job -list [all] | -status JOB | -kill JOB | -logs JOB [ATTEMPT] | -counter "
         "JOB GROUP NAME");
  }
  mapred::SchedulerClient scheduler(config);
  if (action == "-list") {
    list(scheduler, count == 1);
  } else if (action == "-kill") {
    const JobReport job = scheduler.kill(arguments[0]);
    if (job.state() != JobReport::KILLED)
      fail(ErrorKind::kInvalidArgument, "{} has already ended: {}", job.id(),
           JobReport::State_Name(job.state()));
    fmt::print("Killed job {}\n", job.id());
  } else if (action == "-logs") {
    print_logs(scheduler.report(arguments[0], /*with_attempts=*/true),
               count == 2 ? arguments[1] : "");
  } else if (action == "-counter") {
    print_counter(scheduler.report(arguments[0], /*with_attempts=*/false), arguments[1],
                  arguments[2]);
  } else {
    print_status(scheduler.report(arguments[0], /*with_attempts=*/false));
  }
  return 0;
}

}  // namespace dassie::shell
