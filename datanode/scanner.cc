#include "datanode/scanner.h"

#include "common/log.h"
#include "common/transfer/names.h"

namespace dassie::datanode {
namespace {

/// How much is read before the progress is saved.
constexpr uint64_t kBytesPerStep = 4 * kMiB;
/// A smaller replica costs the disk as much as one of this size.
constexpr uint64_t kLeastCost = 16 * kKiB;

uint64_t cost_of(uint64_t length) { return std::max(length, kLeastCost); }

}  // namespace

bool Scanner::step() {
  if (settings_.scan_rate == 0) return false;
  const auto volumes = volumes_.in_service();
  bool has_more = false;
  for (const auto& volume : volumes) has_more = step(*volume, volumes.size()) || has_more;
  return has_more;
}

bool Scanner::step(Volume& volume, size_t volume_count) {
  ScanProgress progress = volume.scan_progress();
  if (!progress.has_next_id()) {
    if (std::abs(wall_time_ms() - progress.pass_started_ms()) < settings_.scan_period.count())
      return false;
    progress.set_pass_started_ms(wall_time_ms());
  }
  std::vector<proto::Replica> replicas;
  uint64_t cost = 0;
  volume.list(progress.next_id(), [&](BlockId id, const ReplicaRecord& record) {
    replicas.push_back(describe(id, record));
    cost += cost_of(record.length());
    return cost < kBytesPerStep;
  });
  for (const proto::Replica& replica : replicas) {
    if (!replica.finalized()) continue;
    throttle_.pass(cost_of(replica.length()) / volume_count);
    proto::Block block;
    block.set_id(replica.block_id());
    // One that has been deleted meanwhile is not damaged.
    if (store_.is_intact(block) || !volume.find(block.id())) continue;
    log::warn("the scanner finds {} damaged", transfer::block_name(block.id()));
    store_.doubt(block.id());
  }
  if (cost < kBytesPerStep) {
    progress.clear_next_id();
  } else {
    progress.set_next_id(replicas.back().block_id() + 1);
  }
  volume.set_scan_progress(progress);
  return progress.has_next_id();
}

}  // namespace dassie::datanode
