// How the cluster is doing, for the overview, the metrics and the health check alike.
#pragma once

#include "mapred/proto/jobs.pb.h"
#include "web/visit.h"

namespace dassie::web {

enum class NodeState { kUp, kSilent, kDead };
inline constexpr std::array kNodeStates{NodeState::kUp, NodeState::kSilent, NodeState::kDead};
std::string_view name_of(NodeState state);
/// Such as "running".
std::string name_of(mapred::JobReport::State state);

struct Node {
  /// The "ip:port" of its transfers.
  std::string address;
  NodeState state;
  proto::Datanode info;
};

struct Storage {
  proto::SpaceReply space;
  bool is_in_safe_mode = false;
  std::vector<Node> nodes;
  /// Of the root; only if the cluster's owner asks, since others need a walk of the whole tree.
  std::optional<proto::ContentSummaryReply::Summary> totals;
};

struct Problem {
  /// Reading, writing or running jobs fails; otherwise the cluster copes.
  bool is_serious;
  std::string text;
};

struct Survey {
  /// Asks under the visitor's name. It takes a few seconds if a role is stuck.
  explicit Survey(const Visit& visit);

  bool has_serious_problem() const;
  int64_t count(NodeState state) const;
  int64_t count(mapred::JobReport::State state) const;
  uint32_t slots() const;

  /// Each is absent if its role does not answer.
  std::optional<Storage> storage;
  /// Only an administrator may be shown more of the jobs than their number.
  std::optional<mapred::JobList> work;
  std::vector<Problem> problems;
};

}  // namespace dassie::web
