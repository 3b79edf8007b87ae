#include "namenode/cluster/placement.h"

#include <algorithm>

namespace dassie::namenode {

std::vector<NodeNumber> Placement::pick(std::vector<Candidate> candidates, size_t count,
                                        std::vector<std::string_view> racks) {
  std::vector<NodeNumber> chosen;
  if (candidates.empty()) return chosen;
  const NodeNumber first = racks.empty() ? next_first(candidates) : 0;
  const auto is_preferred = [&](const Candidate& candidate) {
    if (racks.empty()) return candidate.node == first;
    if (std::ranges::count(racks, racks.front()) == std::ssize(racks))
      return candidate.rack != racks.front();
    return racks.size() > 2 || candidate.rack == racks.back();
  };
  std::ranges::shuffle(candidates, random_);
  while (chosen.size() < count && !candidates.empty()) {
    auto best = std::ranges::find_if(candidates, is_preferred);
    if (best == candidates.end()) best = candidates.begin();
    chosen.push_back(best->node);
    racks.push_back(best->rack);
    candidates.erase(best);
  }
  return chosen;
}

NodeNumber Placement::next_first(const std::vector<Candidate>& candidates) {
  std::vector<NodeNumber> local;
  for (const Candidate& candidate : candidates) {
    if (candidate.is_beside_writer) local.push_back(candidate.node);
  }
  ++turn_;
  return local.empty() ? candidates[turn_ % candidates.size()].node : local[turn_ % local.size()];
}

}  // namespace dassie::namenode
