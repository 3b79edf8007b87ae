#include "client/uri.h"
#include "common/text.h"
#include "common/time_text.h"
#include "mapred/submit/scheduler_client.h"
#include "web/pages/pages.h"
#include "web/pages/timeline.h"
#include "web/survey.h"

namespace dassie::web::pages {
namespace {

using mapred::JobReport;

int64_t end_of(const JobReport& job) {
  return job.has_finished_ms() ? job.finished_ms() : wall_time_ms();
}

std::string link_to_job(const JobReport& job) { return link_to(kJobsPrefix, "/" + job.id()); }

Html progress(std::string_view phase, uint32_t percent) {
  return Html(R"(<progress aria-label="{0}" max="100" value="{1}"></progress>{1}%)", phase,
              percent);
}

/// The rows of a list that this page shows.
struct Window {
  Window(const Url& url, size_t size)
      : first(std::min<size_t>(url.number("from", 0).value_or(0), size)),
        end(std::min(first + kRowsPerPage, size)) {
    const std::string next = link_to("", url.path, {{"from", std::to_string(end)}});
    links = pager(first == 0 ? "" : link_to("", url.path), end == size ? "" : next);
  }

  size_t first;
  size_t end;
  Html links;
};

Page list_page(const Url& url, const mapred::JobList& list) {
  std::vector<JobReport> jobs(list.jobs().rbegin(), list.jobs().rend());
  std::ranges::stable_partition(
      jobs, [](const JobReport& job) { return job.state() == JobReport::RUNNING; });
  const Window window(url, jobs.size());
  Html rows;
  for (size_t index = window.first; index < window.end; ++index) {
    const JobReport& job = jobs[index];
    rows += Html(R"(<tr><td><a href="{}">{}</a><td class="name">{}<td>{}<td>{}<td>{}<td>{}<td>{})"
                 R"(<td class="number">{})",
                 link_to_job(job), job.id(), job.name(), job.user(), badge(name_of(job.state())),
                 progress("Map", job.map_percent()), progress("Reduce", job.reduce_percent()),
                 time_text(job.started_ms()), duration_text(end_of(job) - job.started_ms()));
  }
  const Html content =
      rows.empty()
          ? note("No job has run yet. Try: dassie example wordcount IN OUT")
          : table({"Job", "Name", "User", "State", "Map", "Reduce", "Started", ">Time"}, rows);
  return {"Jobs", Html("<h1>Jobs</h1>{}{}", content, window.links), /*is_live=*/true};
}

Html attempt_table(const Url& url, const std::vector<Run>& runs) {
  const Window window(url, runs.size());
  Html rows;
  for (size_t index = window.first; index < window.end; ++index) {
    const Run& run = runs[index];
    Html marks;
    for (const std::string_view mark : run.marks()) marks += Html("{} ", badge(mark));
    rows += Html(R"(<tr><td><a href="{}">{}</a><td>{}<td>{}<td class="number">{})"
                 R"(<td class="name">{}{})",
                 run.link, run.task, badge(name_of(run.report->state())), run.report->worker(),
                 duration_text(run.duration_ms), marks, run.report->failure());
  }
  return Html("{}{}", table({"Log", "State", "Worker", ">Time", "Notes"}, rows), window.links);
}

Html counter_table(const JobReport& job) {
  Html rows;
  const std::string* group = nullptr;
  for (const mapred::Counter& counter : job.counters()) {
    const bool is_first = group == nullptr || *group != counter.group();
    group = &counter.group();
    rows += Html(R"(<tr><td class="name">{}<td class="name">{}<td class="number">{})",
                 is_first ? *group : "", counter.name(), count_text(counter.value()));
  }
  return table({"Group", "Counter", ">Value"}, rows);
}

Html output_of(const Visit& visit, const JobReport& job) {
  const Uri uri = Uri::parse(job.output_uri());
  if (uri.scheme != "hdfs" || uri.authority != visit.settings.namenode.to_string())
    return Html("{}", job.output_uri());
  return Html(R"(<a href="{}">{}</a>)", link_to(kFilesPrefix, std::string(uri.path)), uri.path);
}

Html heading(std::string_view name, JobReport::State state, std::string_view id) {
  return Html("<h1>{} {} <small>{}</small></h1>", name, badge(name_of(state)), id);
}

Page job_page(const Visit& visit, const JobReport& job) {
  const int64_t end_ms = end_of(job);
  Html content = heading(job.name(), job.state(), job.id());
  if (!job.diagnosis().empty())
    content += Html(R"(<pre class="problem">{}</pre>)", job.diagnosis());
  content += facts(
      {{fmt::format("Maps: {}", job.maps()), progress("Map", job.map_percent())},
       {fmt::format("Reducers: {}", job.reducers()), progress("Reduce", job.reduce_percent())},
       {"Time", Html("{}", duration_text(end_ms - job.started_ms()))},
       {"Started", Html("{}", time_text(job.started_ms()))},
       {"User", Html("{}", job.user())},
       {"Output", output_of(visit, job)}});
  const std::vector<Run> runs = runs_of(job, end_ms);
  if (const Html chart = timeline(job, runs, end_ms); !chart.empty())
    content += section("Timeline", chart);
  if (!runs.empty()) content += section("Attempts", attempt_table(visit.url, runs));
  if (!job.counters().empty()) content += section("Counters", counter_table(job));
  return {job.name(), content, job.state() == JobReport::RUNNING};
}

Page attempt_page(const JobReport& job, std::string_view id) {
  const std::vector<Run> runs = runs_of(job, end_of(job));
  const auto run =
      std::ranges::find_if(runs, [&](const Run& any) { return any.report->id() == id; });
  if (run == runs.end()) fail(ErrorKind::kNotFound, "{} has no attempt {}", job.id(), id);
  const JobReport::AttemptReport& attempt = *run->report;
  Html content = heading(run->task, attempt.state(), id);
  if (attempt.has_failure()) content += Html(R"(<pre class="problem">{}</pre>)", attempt.failure());
  content += facts({{"Job", Html(R"(<a href="{}">{}</a>)", link_to_job(job), job.id())},
                    {"Worker", Html("{}", attempt.worker())},
                    {"Time", Html("{}", duration_text(run->duration_ms))}});
  content += section("The end of what it printed",
                     attempt.log().empty()
                         ? note("Nothing is recorded.")
                         : Html(R"(<pre class="panel log" id="log">{}</pre>)", attempt.log()));
  return {run->task, content, attempt.state() == JobReport::RUNNING};
}

}  // namespace

Page jobs_page(const Visit& visit, const std::string& path) {
  // Names, counters and logs may quote any file that a job has read.
  if (!visit.settings.is_administrator(visit.user())) {
    fail(ErrorKind::kAccessDenied,
         "jobs are shown only to those who can read the cluster's secret, and {} cannot",
         visit.user());
  }
  const std::vector<std::string_view> names = split(path, '/');
  if (names.size() > 2) fail(ErrorKind::kNotFound, "there is no page {}", visit.url.path);
  mapred::SchedulerClient scheduler(visit.settings.config, kPatience);
  if (names.empty()) return list_page(visit.url, scheduler.list());
  const JobReport job = scheduler.report(std::string(names[0]), /*with_attempts=*/true);
  return names.size() == 1 ? job_page(visit, job) : attempt_page(job, names[1]);
}

}  // namespace dassie::web::pages
