#pragma once

#include "common/rpc/client.h"
#include "common/rpc/protocols.h"
#include "datanode/replica_store.h"

namespace dassie::datanode {

/// The datanode's side of its membership: heartbeats, deletions and reports. They run one after
/// another on one thread, so a report never races with a deletion.
class NamenodeLink {
 public:
  /// `node` holds this datanode's addresses and rack.
  NamenodeLink(Volumes& volumes, ReplicaStore& store, proto::Datanode node, net::Endpoint namenode,
               std::string secret);

  /// Waits for the namenode, and registers. Throws if it serves another file system.
  void join();

  /// Sends a heartbeat, and does the work that is due. Returns whether more is waiting.
  bool exchange();

 private:
  /// A report that is under way.
  struct Report {
    BlockId next_id = 0;
    /// Set if it began at the first replica.
    std::optional<uint64_t> registration;
    uint64_t held = 0;
  };

  /// Returns the replicas to delete.
  std::vector<BlockId> heartbeat();
  void start_report_if_due();
  void report_page(Report& report);
  void note_held(uint64_t count);

  Volumes& volumes_;
  ReplicaStore& store_;
  proto::Datanode node_;
  rpc::Client namenode_;
  std::vector<BlockId> deleted_;
  std::set<BlockId> doubtful_;
  uint64_t registration_ = 0;
  uint64_t serial_ = 0;
  std::optional<Report> report_;
  /// The registration, and the generation of the volumes, at the start of the last whole report.
  std::pair<uint64_t, uint64_t> reported_under_;
  Instant next_whole_report_;
  /// Where the namenode wants a report to start again, and when.
  std::optional<BlockId> undecided_;
  Instant next_partial_report_;
};

}  // namespace dassie::datanode
