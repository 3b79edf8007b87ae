#include "web/pages/pages.h"
#include "web/survey.h"

namespace dassie::web::pages {
namespace {

using mapred::JobReport;

Html card(std::string_view name, std::string_view figure, const Html& detail) {
  return Html(R"(<div class="card"><h2>{}</h2><p class="figure">{}</p><p>{}</p></div>)", name,
              figure, detail);
}

/// Whatever else is on the disk counts too.
Html fullness(uint64_t capacity, uint64_t remaining) {
  return Html(R"(<progress aria-label="Disk space taken" max="{}" value="{}"></progress>)",
              std::max<uint64_t>(capacity, 1), capacity - std::min(capacity, remaining));
}

Html storage_cards(const Survey& survey) {
  const proto::SpaceReply& space = survey.storage->space;
  Html cards = card("Free space", size_text(space.remaining()),
                    Html("of {}<br>{}taken", size_text(space.capacity()),
                         fullness(space.capacity(), space.remaining())));
  Html stored("in all replicas");
  if (const auto& totals = survey.storage->totals) {
    stored = Html("{} files<br>{} directories", count_text(static_cast<int64_t>(totals->files())),
                  count_text(static_cast<int64_t>(totals->directories())));
  }
  cards += card("Stored", size_text(space.used()), stored);
  cards += card("Blocks", fmt::format("{} missing", space.missing_blocks()),
                Html("{} under-replicated<br>{} damaged", space.under_replicated_blocks(),
                     space.corrupt_blocks()));
  cards += card("Datanodes", fmt::format("{} up", survey.count(NodeState::kUp)),
                Html("{} silent<br>{} dead", survey.count(NodeState::kSilent),
                     survey.count(NodeState::kDead)));
  return cards;
}

std::string last_heard(const proto::Datanode& node) {
  if (node.last_contact_ms() == 0) return "never";
  const int64_t seconds = (wall_time_ms() - static_cast<int64_t>(node.last_contact_ms())) / 1000;
  return seconds < 2 ? "just now" : duration_text(seconds * 1000) + " ago";
}

Html datanode_table(const Storage& storage) {
  Html rows;
  for (const auto& [address, state, info] : storage.nodes) {
    rows += Html(R"(<tr><td>{}<td>{}<td>{}<td class="number">{}<td class="number">{}<td>{}<td>{})",
                 address, badge(name_of(state)), info.rack(), size_text(info.used()),
                 size_text(info.remaining()), fullness(info.capacity(), info.remaining()),
                 last_heard(info));
  }
  return table({"Address", "State", "Rack", ">Stored", ">Free", "Disk", "Last heard"}, rows);
}

Html worker_table(const mapred::JobList& work) {
  Html rows;
  for (const mapred::WorkerInfo& worker : work.workers()) {
    rows += Html(R"(<tr><td>{}<td>{}<td class="number">{})", worker.address(), worker.datanode(),
                 worker.slots());
  }
  return table({"Address", "Beside datanode", ">Slots"}, rows);
}

}  // namespace

Page overview_page(const Visit& visit) {
  const Survey survey(visit);
  Html content("<h1>Overview <small>hdfs://{}</small></h1>", visit.settings.namenode.to_string());
  if (survey.problems.empty()) content += Html(R"(<p class="problem none">nothing is wrong</p>)");
  for (const auto& [is_serious, text] : survey.problems)
    content += Html(R"(<p class="problem {}">{}</p>)", is_serious ? "serious" : "", text);
  Html cards;
  if (survey.storage) cards = storage_cards(survey);
  if (survey.work) {
    cards += card("Jobs", fmt::format("{} running", survey.count(JobReport::RUNNING)),
                  Html("{} succeeded<br>{} failed", survey.count(JobReport::SUCCEEDED),
                       survey.count(JobReport::FAILED)));
  }
  content += Html(R"(<div class="cards">{}</div>)", cards);
  if (survey.storage) content += section("Datanodes", datanode_table(*survey.storage));
  if (survey.work) content += section("Workers", worker_table(*survey.work));
  return {"Overview", content, /*is_live=*/true};
}

}  // namespace dassie::web::pages
