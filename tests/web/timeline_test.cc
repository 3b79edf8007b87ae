#include "web/pages/timeline.h"

#include <gmock/gmock.h>

namespace dassie::web::pages {
namespace {

using mapred::JobReport;
using testing::ElementsAre;
using testing::HasSubstr;

JobReport::AttemptReport& add(JobReport& job, const std::string& id, int64_t start, int64_t end,
                              JobReport::State state = JobReport::SUCCEEDED) {
  JobReport::AttemptReport& attempt = *job.add_attempts();
  attempt.set_id("attempt_1_0001_" + id);
  attempt.set_worker("w");
  attempt.set_state(state);
  attempt.set_started_ms(start);
  if (state != JobReport::RUNNING) attempt.set_finished_ms(end);
  return attempt;
}

TEST(Timeline, PutsWhatStandsOutFirst) {
  JobReport job;
  add(job, "m_000000_0", 0, 1000).set_is_remote(true);
  add(job, "m_000001_0", 0, 0, JobReport::RUNNING);
  add(job, "m_000002_0", 1000, 1100, JobReport::FAILED);
  add(job, "m_000002_1", 1100, 2900);
  add(job, "r_000000_0", 3000, 9000);
  std::vector<std::string> lines;
  for (const auto& run : runs_of(job, 10'000)) {
    lines.push_back(run.task);
    for (const std::string_view mark : run.marks()) lines.back().append(" ").append(mark);
  }
  EXPECT_THAT(lines,
              ElementsAre("map 2", "map 1 straggler", "map 2 retry", "map 0 remote", "reduce 0"));
}

TEST(Timeline, GivesOverlappingAttemptsLanesOfTheirOwn) {
  JobReport job;
  add(job, "m_000000_0", 0, 500);
  add(job, "m_000001_0", 250, 1000);
  add(job, "m_000002_0", 500, 750);
  const std::string chart = timeline(job, runs_of(job, 1000), 1000).markup();
  EXPECT_THAT(chart, HasSubstr(R"(x="0.000%" y="6" width="50.000%")"));
  EXPECT_THAT(chart, HasSubstr(R"(x="25.000%" y="32" width="75.000%")"));
  EXPECT_THAT(chart, HasSubstr(R"(x="50.000%" y="6" width="25.000%")"));
}

TEST(Timeline, KeepsFailuresWhenItCannotDrawAll) {
  JobReport job;
  for (int task = 0; task < 6000; ++task) add(job, fmt::format("m_{}_0", task), task, task + 1);
  add(job, "m_6000_0", 6000, 6001, JobReport::FAILED);
  const std::string chart = timeline(job, runs_of(job, 7000), 7000).markup();
  EXPECT_THAT(chart, HasSubstr("map 6000: failed"));
  EXPECT_THAT(chart, HasSubstr("5000 of 6001 attempts"));
}

TEST(Html, KeepsTextAsText) {
  EXPECT_EQ(Html(R"(<a title="{}">{}{}</a>)", "\"'", Html("<b>{}</b>", "<&>{}\x1b"), 7).markup(),
            R"(<a title="&#34;&#39;"><b>&#60;&#38;&#62;{}\x1b</b>7</a>)");
}

}  // namespace
}  // namespace dassie::web::pages
