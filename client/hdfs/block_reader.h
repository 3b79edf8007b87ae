// Reads a range of one block from one datanode. Any failure throws.
#pragma once

#include <dassie/streams.h>

#include <memory>

#include "client/hdfs/session.h"
#include "common/proto/transfer.pb.h"
#include "common/transfer/replica_files.h"

namespace dassie::hdfs {

struct BlockRange {
  uint64_t offset;
  uint64_t end;
  bool verify;
};

proto::BlockHeader header_of(const proto::LocatedBlock& block);

/// Over TCP, from Dassie or Apache HDFS.
std::unique_ptr<Source> read_remotely(Session& session, const proto::LocatedBlock& block,
                                      const proto::Datanode& node, BlockRange range);

/// The replica's own files, or null unless the node is a Dassie datanode on this machine.
std::shared_ptr<const transfer::ReplicaFiles> open_locally(Session& session,
                                                           const proto::LocatedBlock& block,
                                                           const proto::Datanode& node);

std::unique_ptr<Source> read_locally(std::shared_ptr<const transfer::ReplicaFiles> files,
                                     BlockRange range);

}  // namespace dassie::hdfs
