#pragma once

#include <dassie/mapred/engine.h>

namespace dassie::mapred {

/// Merges sorted runs of packed pairs. Among equal keys, an earlier run's come first.
class Merger final : public detail::PairSource {
 public:
  Merger(const std::vector<std::string_view>& runs, detail::Progress& progress);

 private:
  static constexpr size_t kBatchSize = 256;
  /// Greater than any key's prefix.
  static constexpr uint64_t kExhausted = UINT64_MAX;

  struct Run {
    detail::Pair first;
    std::string_view rest;
  };

  /// A run, with the prefix of its first key.
  struct Contender {
    uint64_t prefix;
    size_t run;
  };

  std::span<const detail::Pair> next_batch() override;
  Contender advance(size_t run);
  bool precedes(const Contender& left, const Contender& right) const;
  /// Plays the matches below a node, and returns their winner.
  Contender play(size_t node);

  std::vector<Run> runs_;
  /// A tournament: each node holds the loser of its match, and node 0 the winner of all.
  std::vector<Contender> losers_;
  std::array<detail::Pair, kBatchSize> batch_;
  detail::Progress& progress_;
  uint64_t total_bytes_ = 0;
  uint64_t merged_bytes_ = 0;
};

}  // namespace dassie::mapred
