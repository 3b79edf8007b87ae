#include "datanode/namenode_link.h"

#include "common/background.h"
#include "common/error.h"
#include "common/log.h"
#include "common/transfer/names.h"

namespace dassie::datanode {
namespace {

constexpr size_t kReplicasPerPage = 1000;
constexpr Duration kReportInterval = std::chrono::hours(1);
/// A partial report waits this long, and longer after one that took long.
constexpr Duration kLeastPause = std::chrono::seconds(1);
constexpr Duration kPausePerPage = std::chrono::milliseconds(100);

}  // namespace

NamenodeLink::NamenodeLink(Volumes& volumes, ReplicaStore& store, proto::Datanode node,
                           net::Endpoint namenode, std::string secret)
    : volumes_(volumes),
      store_(store),
      node_(std::move(node)),
      namenode_({.server = std::move(namenode),
                 .protocol = membership_protocol::kProtocol,
                 .secret = std::move(secret)}) {}

void NamenodeLink::join() {
  for (Backoff backoff;; backoff.pause()) {
    try {
      heartbeat();
      return;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kUnreachable) throw;
      log::info("waiting for the namenode: {}", error.what());
    }
  }
}

bool NamenodeLink::exchange() {
  const std::vector<BlockId> unwanted = heartbeat();
  try {
    deleted_ = store_.remove(unwanted);
  } catch (const std::exception& error) {
    log::warn("cannot delete replicas yet: {}", error.what());
    store_.suspect_disks();
  }
  try {
    start_report_if_due();
    if (report_) report_page(*report_);
  } catch (const std::exception&) {
    store_.suspect_disks();
    throw;
  }
  return report_ || !deleted_.empty();
}

std::vector<BlockId> NamenodeLink::heartbeat() {
  proto::HeartbeatRequest request;
  volumes_.describe_space(*request.mutable_node() = node_);
  request.set_pool(volumes_.identity().pool);
  request.mutable_deleted()->Assign(deleted_.begin(), deleted_.end());
  // If the reply is lost, the namenode may have taken these as done and sent new replicas of the
  // same blocks. They are acknowledged once; if need be, it asks again.
  deleted_.clear();
  if (doubtful_.empty()) doubtful_ = store_.take_doubtful();
  request.mutable_doubtful()->Assign(doubtful_.begin(), doubtful_.end());

  const proto::HeartbeatReply reply = namenode_.call(membership_protocol::kHeartbeat, request);
  doubtful_.clear();
  if (request.pool().empty()) volumes_.set_pool(reply.pool());
  serial_ = reply.serial();
  registration_ = reply.registration();
  return {reply.delete_replicas().begin(), reply.delete_replicas().end()};
}

void NamenodeLink::start_report_if_due() {
  const Instant now = SteadyClock::now();
  const std::pair current(registration_, volumes_.generation());
  if (std::exchange(reported_under_, current) != current || now > next_whole_report_) {
    report_ = {.registration = registration_};
    next_whole_report_ = now + kReportInterval;
  } else if (!report_ && undecided_ && now > next_partial_report_) {
    report_ = {.next_id = *undecided_};
  } else {
    return;
  }
  undecided_.reset();
  next_partial_report_ = now + kLeastPause;
}

void NamenodeLink::report_page(Report& report) {
  std::vector<proto::Replica> replicas = volumes_.list(report.next_id, kReplicasPerPage);
  proto::ReportRequest request;
  request.set_uuid(node_.id().uuid());
  request.set_serial(serial_);
  if (report.registration) request.set_registration(*report.registration);
  request.set_first_id(report.next_id);
  request.set_last_id(replicas.size() < kReplicasPerPage ? UINT64_MAX : replicas.back().block_id());
  for (proto::Replica& replica : replicas) {
    if (!replica.finalized() && store_.is_claimed(replica.block_id()))
      replica.set_is_being_written(true);
    *request.add_replicas() = std::move(replica);
  }

  const proto::ReportReply reply = namenode_.call(membership_protocol::kReport, request);
  if (reply.has_undecided() && !undecided_) undecided_ = reply.undecided();
  if (undecided_) next_partial_report_ += kPausePerPage;
  report.held += reply.held();
  report.next_id = reply.last_id() + 1;
  if (reply.last_id() != UINT64_MAX) return;
  if (report.registration) note_held(report.held);
  report_.reset();
}

void NamenodeLink::note_held(uint64_t count) {
  node_.clear_held_replicas();
  if (count == 0) return;
  node_.set_held_replicas(count);
  log::warn("holding {} replicas: {}", count, transfer::kAdviceOnHeldReplicas);
}

}  // namespace dassie::datanode
