#include "mapred/task/merger.h"

#include "mapred/task/key_prefix.h"

namespace dassie::mapred {

Merger::Merger(const std::vector<std::string_view>& runs, detail::Progress& progress)
    : progress_(progress) {
  for (const std::string_view run : runs) {
    runs_.push_back({.rest = run});
    total_bytes_ += run.size();
  }
  if (runs_.empty()) runs_.emplace_back();
  losers_.resize(runs_.size());
  losers_[0] = play(1);
}

Merger::Contender Merger::play(size_t node) {
  if (node >= runs_.size()) return advance(node - runs_.size());
  Contender winner = play(2 * node);
  losers_[node] = play(2 * node + 1);
  if (precedes(losers_[node], winner)) std::swap(losers_[node], winner);
  return winner;
}

inline Merger::Contender Merger::advance(size_t run) {
  constexpr size_t kReadAhead = 512;
  auto& [first, rest] = runs_[run];
  if (rest.empty()) return {kExhausted, run};
  first = detail::pair_at(rest.data());
  const bool is_padded = rest.size() >= sizeof(detail::PairSizes) + sizeof(uint64_t);
  rest.remove_prefix(packed_size(first));
  __builtin_prefetch(rest.data() + std::min(kReadAhead, rest.size()));
  return {is_padded ? KeyPrefix::of_padded(first.key) : KeyPrefix::of(first.key), run};
}

inline bool Merger::precedes(const Contender& left, const Contender& right) const {
  if (left.prefix != right.prefix) return left.prefix < right.prefix;
  if (KeyPrefix::is_partial(left.prefix) && left.prefix != kExhausted) {
    const int order = runs_[left.run].first.key.compare(runs_[right.run].first.key);
    if (order != 0) return order < 0;
  }
  return left.run < right.run;
}

std::span<const detail::Pair> Merger::next_batch() {
  size_t count = 0;
  Contender winner = losers_[0];
  while (count < kBatchSize && winner.prefix != kExhausted) {
    merged_bytes_ += packed_size(batch_[count++] = runs_[winner.run].first);
    winner = advance(winner.run);
    for (size_t node = (winner.run + runs_.size()) / 2; node > 0; node /= 2) {
      // Without a branch, which could not be predicted.
      Contender& loser = losers_[node];
      const uint64_t swaps = -static_cast<uint64_t>(precedes(loser, winner));
      const Contender change{(loser.prefix ^ winner.prefix) & swaps,
                             (loser.run ^ winner.run) & swaps};
      loser = {loser.prefix ^ change.prefix, loser.run ^ change.run};
      winner = {winner.prefix ^ change.prefix, winner.run ^ change.run};
    }
  }
  losers_[0] = winner;
  progress_.fraction.store(static_cast<float>(merged_bytes_) / static_cast<float>(total_bytes_ + 1),
                           std::memory_order_relaxed);
  ++progress_.ticks;
  return {batch_.data(), count};
}

}  // namespace dassie::mapred
