// Where new replicas go.
#pragma once

#include <random>
#include <string_view>
#include <vector>

#include "namenode/store/keys.h"

namespace dassie::namenode {

struct Candidate {
  NodeNumber node;
  std::string_view rack;
  bool is_beside_writer;
};

/// As in HDFS, the first replica goes beside its writer, the second to another rack, and the third
/// to the second's rack: a block outlives any one rack, and crosses between racks once.
class Placement {
 public:
  /// Picks up to `count` candidates for a block whose replicas so far are on `racks`. Successive
  /// blocks start on the candidates in turn.
  std::vector<NodeNumber> pick(std::vector<Candidate> candidates, size_t count,
                               std::vector<std::string_view> racks);

 private:
  NodeNumber next_first(const std::vector<Candidate>& candidates);

  size_t turn_ = 0;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace dassie::namenode
