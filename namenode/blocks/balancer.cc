#include "namenode/blocks/balancer.h"

#include <algorithm>
#include <utility>

#include "common/background.h"
#include "common/log.h"
#include "common/transfer/names.h"
#include "namenode/blocks/block_table.h"

namespace dassie::namenode {
namespace {

constexpr Duration kRound = std::chrono::seconds(10);
constexpr Duration kLongestWaitForFigures = std::chrono::seconds(30);
constexpr size_t kMovesAtOnce = 8;

struct Load {
  NodeNumber node;
  double used;
  double capacity;
  double room;

  double share(double more = 0) const { return (used + more) / capacity; }
};

/// The figures of earlier moves are in once a node has sent a heartbeat with nothing left to
/// delete.
std::vector<Load> fresh_loads(const Datanodes& datanodes) {
  const int64_t start = wall_time_ms();
  const auto is_fresh = [&](NodeNumber node) {
    return std::cmp_greater(datanodes.info(node).last_contact_ms(), start) &&
           datanodes.first_deletion(node) == UINT64_MAX;
  };
  for (Backoff backoff; !std::ranges::all_of(datanodes.nodes(Health::kUp), is_fresh) &&
                        wall_time_ms() - start < kLongestWaitForFigures.count();) {
    backoff.pause();
  }
  std::vector<Load> loads;
  for (const NodeNumber node : datanodes.nodes(Health::kUp)) {
    const proto::Datanode info = datanodes.info(node);
    if (datanodes.is_leaving(node) || info.capacity() == 0) continue;
    loads.push_back({node, static_cast<double>(info.used()), static_cast<double>(info.capacity()),
                     static_cast<double>(info.remaining())});
  }
  return loads;
}

class Round {
 public:
  Round(Driver& driver, Mender& mender, double threshold)
      : driver_(driver),
        mender_(mender),
        threshold_(threshold),
        loads_(fresh_loads(driver.cluster().datanodes)) {
    double used = 0;
    double capacity = 0;
    for (const Load& load : loads_) {
      used += load.used;
      capacity += load.capacity;
    }
    average_ = used / std::max(capacity, 1.0);
  }

  proto::BalanceReply run() {
    std::ranges::sort(loads_, std::greater(), [](const Load& load) { return load.share(); });
    for (Load& source : loads_) drain(source);
    pool_.wait_until_at_most(0);
    if (moved_blocks_ == 0 && failure_) throw Error(*failure_);
    proto::BalanceReply reply;
    reply.set_moved_blocks(moved_blocks_);
    reply.set_moved_bytes(moved_bytes_);
    return reply;
  }

 private:
  void drain(Load& source) {
    const auto view = driver_.store().view();
    view->scan(
        keys::all(keys::Kind::kReplica, source.node), [&](std::string_view key, std::string_view) {
          const bool is_late = !planned_.empty() && SteadyClock::now() > deadline_;
          const auto is_worth_it = [&](const Load& target) { return is_uneven(source, target); };
          if (is_late || std::ranges::none_of(loads_, is_worth_it)) return false;
          const auto block = find_block(*view, keys::last_number(key));
          if (block && !planned_.contains(block->id())) move_if_it_helps(*block, source);
          return true;
        });
  }

  bool is_uneven(const Load& source, const Load& target) const {
    return source.share() > average_ && target.share() < average_ &&
           (source.share() > average_ + threshold_ || target.share() < average_ - threshold_);
  }

  void move_if_it_helps(const BlockRecord& block, Load& source) {
    const Redundancy redundancy(driver_.cluster().datanodes, block);
    if (block.state() != BlockRecord::COMPLETE || redundancy.needs_repair()) return;
    const auto bytes = static_cast<double>(block.length());
    Load* best = nullptr;
    for (Load& target : loads_) {
      // The fuller of the two must end up emptier than before, so no block ever moves back.
      if (!is_uneven(source, target) || target.share(bytes) >= source.share() ||
          target.room <= bytes || (best && best->share() <= target.share())) {
        continue;
      }
      NodeSet after = redundancy.counted();
      after.erase(source.node);
      after.insert(target.node);
      if (!nodes_of(block).contains(target.node) && !redundancy.is_one_rack_too_few(after))
        best = &target;
    }
    if (!best) return;
    source.used -= bytes;
    best->used += bytes;
    best->room -= bytes;
    planned_.insert(block.id());
    pool_.wait_until_at_most(kMovesAtOnce - 1);
    pool_.post([this, block, from = source.node, to = best->node] { move(block, from, to); });
  }

  void move(const BlockRecord& block, NodeNumber from, NodeNumber to) {
    try {
      if (!mender_.copy(block, to, from)) return;
      ++moved_blocks_;
      moved_bytes_ += block.length();
    } catch (const std::exception& error) {
      log::warn("cannot move {}: {}", transfer::block_name(block.id()), error.what());
      std::call_once(has_failed_, [&] { failure_.emplace(kind_of(error), error.what()); });
    }
  }

  Driver& driver_;
  Mender& mender_;
  double threshold_;
  std::vector<Load> loads_;
  double average_ = 0;
  Instant deadline_ = SteadyClock::now() + kRound;
  std::set<BlockId> planned_;
  std::atomic<uint64_t> moved_blocks_ = 0;
  std::atomic<uint64_t> moved_bytes_ = 0;
  std::once_flag has_failed_;
  std::optional<Error> failure_;
  ThreadPool pool_{kMovesAtOnce};
};

}  // namespace

proto::BalanceReply balance(Driver& driver, Mender& mender, const proto::BalanceRequest& request) {
  return Round(driver, mender, request.threshold() / 100).run();
}

}  // namespace dassie::namenode
