// What the namenode does with its datanodes' heartbeats and reports.
#pragma once

#include "common/proto/cluster.pb.h"
#include "namenode/context.h"

namespace dassie::namenode {

/// Fills the table of datanodes from the store.
void load_datanodes(const View& view, Cluster& cluster);

/// Registers the datanode if it is new, notes its deletions, and hands it the next ones.
proto::HeartbeatReply heartbeat(WriteContext& context, const proto::HeartbeatRequest& request,
                                uint64_t connection);

/// Reconciles one range of a datanode's replicas with the store.
proto::ReportReply apply_report(WriteContext& context, const proto::ReportRequest& request);

/// Starts to decommission a datanode, or puts it back in service.
void retire(WriteContext& context, const proto::RetirementRequest& request);

}  // namespace dassie::namenode
