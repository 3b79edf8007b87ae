#include "web/pages/timeline.h"

#include <fmt/format.h>

#include "common/text.h"
#include "web/pages/pages.h"
#include "web/survey.h"

namespace dassie::web::pages {
namespace {

using mapred::JobReport;

/// Bounds the page, which a browser draws again at each refresh.
constexpr size_t kMostBars = 5000;
/// Less than this beyond the usual time is noise.
constexpr int64_t kLeastDelayMs = 500;
constexpr size_t kLaneHeight = 26;
constexpr double kNarrowestBar = 0.25;
constexpr double kNarrowestWithLabel = 5;
constexpr int64_t kMostTicks = 8;

/// An id ends like "_m_000007_0"; that of a job which runs elsewhere does not.
void read_id(Run& run) {
  const std::vector<std::string_view> parts = split(run.report->id(), '_');
  run.task = run.report->id();
  if (parts.size() < 3) return;
  run.is_map = parts.end()[-3] == "m";
  run.task = fmt::format("{} {}", run.is_map ? "map" : "reduce",
                         parse_integer<uint32_t>(parts.end()[-2]).value_or(0));
  run.is_retry = parts.back() != "0";
}

void mark_stragglers(std::vector<Run>& runs, bool among_maps) {
  std::vector<int64_t> times;
  for (const Run& run : runs) {
    if (run.is_map == among_maps && run.report->state() == JobReport::SUCCEEDED)
      times.push_back(run.duration_ms);
  }
  if (times.empty()) return;
  std::ranges::sort(times);
  const int64_t usual = times[(times.size() - 1) / 2];
  for (Run& run : runs) {
    if (run.is_map == among_maps)
      run.is_straggler = run.duration_ms > usual + std::max(usual, kLeastDelayMs);
  }
}

/// Maps times to percent of the width.
struct Scale {
  double width_of(int64_t ms) const {
    return 100 * static_cast<double>(ms) / static_cast<double>(span_ms);
  }

  /// 1, 2 or 5 times a power of ten.
  int64_t tick_ms() const {
    for (int64_t power = 1;; power *= 10) {
      for (const int64_t step : {power, 2 * power, 5 * power}) {
        if (span_ms / step < kMostTicks) return step;
      }
    }
  }

  int64_t start_ms;
  int64_t span_ms;
};

Html bar(const Run& run, size_t lane, const Scale& scale) {
  const std::vector<std::string_view> marks = run.marks();
  const std::string state = name_of(run.report->state());
  const double width = std::max(scale.width_of(run.duration_ms), kNarrowestBar);
  const std::string label =
      (run.is_retry ? "↻ " : "") + (width < kNarrowestWithLabel ? "" : run.task);
  // The table of attempts has the same links, for the keyboard.
  return Html(R"(<a href="{}" tabindex="-1" class="bar {} {} {}"><title>{}: {}, {} {}</title>)"
              R"(<svg x="{:.3f}%" y="{}" width="{:.3f}%" height="{}">)"
              R"(<rect width="100%" height="100%" rx="4"/><text x="6" y="15">{}</text></svg></a>)",
              run.link, run.is_map ? "map" : "reduce", state,
              fmt::format("{}", fmt::join(marks, " ")), run.task, state,
              duration_text(run.duration_ms),
              marks.empty() ? "" : fmt::format("({})", fmt::join(marks, ", ")),
              scale.width_of(run.report->started_ms() - scale.start_ms), lane * kLaneHeight + 6,
              width, kLaneHeight - 4, label);
}

struct Track {
  /// When each lane is free again.
  std::vector<int64_t> lanes;
  Html bars;
};

Html legend() {
  Html keys;
  for (const auto& [classes, text] : {std::pair{"map", "map, local data"},
                                      {"map remote", "map, remote data"},
                                      {"reduce", "reduce"},
                                      {"failed", "failed"},
                                      {"killed", "killed"},
                                      {"straggler", "straggler"}}) {
    keys += Html(R"(<li><svg class="bar {}" width="18" height="14"><rect width="18" height="14" )"
                 R"(rx="3"/></svg>{})",
                 classes, text);
  }
  return Html(R"(<ul class="legend">{}<li>↻ retry</ul>)", keys);
}

}  // namespace

std::vector<std::string_view> Run::marks() const {
  std::vector<std::string_view> words;
  if (is_retry) words.emplace_back("retry");
  if (is_straggler) words.emplace_back("straggler");
  if (report->is_remote()) words.emplace_back("remote");
  return words;
}

std::vector<Run> runs_of(const JobReport& job, int64_t end_ms) {
  std::vector<Run> runs;
  for (const JobReport::AttemptReport& attempt : job.attempts()) {
    Run& run = runs.emplace_back(Run{&attempt});
    read_id(run);
    run.duration_ms = (attempt.has_finished_ms() ? attempt.finished_ms() : end_ms) -
                      (attempt.has_started_ms() ? attempt.started_ms() : job.started_ms());
    run.link = link_to(kJobsPrefix, fmt::format("/{}/{}", job.id(), attempt.id()));
  }
  mark_stragglers(runs, /*among_maps=*/true);
  mark_stragglers(runs, /*among_maps=*/false);
  std::ranges::stable_sort(runs, {}, [](const Run& run) {
    return std::pair(run.report->state() != JobReport::FAILED, !run.is_straggler && !run.is_retry);
  });
  return runs;
}

Html timeline(const JobReport& job, std::vector<Run> runs, int64_t end_ms) {
  std::erase_if(runs, [](const Run& run) { return !run.report->has_started_ms(); });
  if (runs.empty()) return {};
  const size_t all = runs.size();
  runs.resize(std::min(all, kMostBars));
  std::ranges::stable_sort(runs, {}, [](const Run& run) { return run.report->started_ms(); });

  const Scale scale{job.started_ms(), std::max<int64_t>(end_ms - job.started_ms(), 1)};
  std::map<std::string, Track> tracks;
  for (const Run& run : runs) {
    auto& [lanes, bars] = tracks[run.report->worker()];
    const int64_t start = run.report->started_ms();
    auto lane = std::ranges::find_if(lanes, [&](int64_t free_at) { return free_at <= start; });
    if (lane == lanes.end()) lane = lanes.emplace(lanes.end());
    *lane = start + run.duration_ms;
    bars += bar(run, lane - lanes.begin(), scale);
  }
  Html grid;
  Html axis;
  for (int64_t ms = 0; ms < scale.span_ms; ms += scale.tick_ms()) {
    grid += Html(R"(<line x1="{0:.3f}%" x2="{0:.3f}%" y2="100%"/>)", scale.width_of(ms));
    if (scale.width_of(ms) > 100 - kNarrowestWithLabel) continue;
    axis += Html(R"(<text x="{:.3f}%" y="14">{}</text>)", scale.width_of(ms),
                 ms == 0 ? "0" : duration_text(ms));
  }
  Html rows;
  for (const auto& [worker, track] : tracks) {
    rows += Html(R"(<span>{}</span><svg height="{}">{}{}</svg>)", worker,
                 track.lanes.size() * kLaneHeight + 8, grid, track.bars);
  }
  Html chart(R"(<div class="panel"><div class="timeline">{}<span></span>)"
             R"(<svg class="axis" height="20">{}</svg></div>{}</div>)",
             rows, axis, legend());
  if (runs.size() < all)
    chart += note(fmt::format("This shows {} of {} attempts.", runs.size(), all));
  return chart;
}

}  // namespace dassie::web::pages
