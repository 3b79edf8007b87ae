#include "web/metrics.h"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "web/survey.h"

namespace dassie::web {
namespace {

using mapred::JobReport;

class Gauges {
 public:
  void begin(std::string_view name, std::string_view help) {
    name_ = name;
    text_ += fmt::format("# HELP dassie_{0} {1}\n# TYPE dassie_{0} gauge\n", name, help);
  }

  /// For the gauge that was begun last. The label's value must need no escapes.
  void sample(std::string_view label, std::string_view value, uint64_t amount) {
    text_ += fmt::format("dassie_{}{{{}=\"{}\"}} {}\n", name_, label, value, amount);
  }

  void add(std::string_view name, std::string_view help, uint64_t amount) {
    begin(name, help);
    text_ += fmt::format("dassie_{} {}\n", name, amount);
  }

  const std::string& text() const { return text_; }

 private:
  std::string_view name_;
  std::string text_;
};

void add_storage(Gauges& gauges, const Survey& survey) {
  const Storage& storage = *survey.storage;
  const proto::SpaceReply& space = storage.space;
  gauges.add("safe_mode", "1 while the namenode takes no changes.",
             storage.is_in_safe_mode ? 1 : 0);
  gauges.add("capacity_bytes", "Size of the datanodes' disks.", space.capacity());
  gauges.add("used_bytes", "Size of all replicas.", space.used());
  gauges.add("remaining_bytes", "Free space on the datanodes' disks.", space.remaining());
  gauges.add("blocks_missing", "Blocks without a good replica.", space.missing_blocks());
  gauges.add("blocks_corrupt", "Blocks with a damaged replica.", space.corrupt_blocks());
  gauges.add("blocks_under_replicated", "Blocks with too few replicas.",
             space.under_replicated_blocks());
  if (storage.totals) {
    gauges.add("files", "Files in the file system.", storage.totals->files());
    gauges.add("directories", "Directories in the file system.", storage.totals->directories());
  }
  gauges.begin("datanodes", "Datanodes, by state.");
  for (const NodeState state : kNodeStates)
    gauges.sample("state", name_of(state), survey.count(state));
  const auto of_each_node = [&](std::string_view name, std::string_view help, auto figure) {
    gauges.begin(name, help);
    for (const Node& node : storage.nodes) gauges.sample("datanode", node.address, figure(node));
  };
  of_each_node("datanode_up", "1 while the datanode sends heartbeats.",
               [](const Node& node) { return node.state == NodeState::kUp ? 1 : 0; });
  of_each_node("datanode_used_bytes", "Size of the datanode's replicas.",
               [](const Node& node) { return node.info.used(); });
  of_each_node("datanode_remaining_bytes", "Free space on the datanode's disk.",
               [](const Node& node) { return node.info.remaining(); });
}

void add_work(Gauges& gauges, const Survey& survey) {
  gauges.add("workers", "Workers that have joined the scheduler.", survey.work->workers_size());
  gauges.add("slots", "Tasks that can run at a time.", survey.slots());
  gauges.begin("jobs", "Jobs that are running or in the history, by state.");
  for (const auto state :
       {JobReport::RUNNING, JobReport::SUCCEEDED, JobReport::FAILED, JobReport::KILLED})
    gauges.sample("state", name_of(state), survey.count(state));
}

}  // namespace

void serve_metrics(const Visit& visit) {
  const Survey survey(visit);
  Gauges gauges;
  gauges.add("healthy", "1 while /health answers 200.", survey.has_serious_problem() ? 0 : 1);
  gauges.begin("up", "1 if the role has answered.");
  gauges.sample("role", "namenode", survey.storage ? 1 : 0);
  gauges.sample("role", "scheduler", survey.work ? 1 : 0);
  if (survey.storage) add_storage(gauges, survey);
  if (survey.work) add_work(gauges, survey);
  visit.exchange.answer_with({.content_type = "text/plain; version=0.0.4; charset=utf-8"},
                             gauges.text());
}

void serve_health(const Visit& visit) {
  const Survey survey(visit);
  boost::json::array problems;
  for (const Problem& problem : survey.problems) problems.emplace_back(only_utf8(problem.text));
  boost::json::object health{{"status", problems.empty() ? "healthy" : "degraded"},
                             {"problems", problems}};
  if (survey.has_serious_problem()) health["status"] = "failing";
  visit.exchange.answer_with(
      {survey.has_serious_problem() ? Status::kUnavailable : Status::kOk, kJson},
      boost::json::serialize(health) + '\n');
}

}  // namespace dassie::web
