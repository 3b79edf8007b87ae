// Between the wire's messages and the library's types.
#pragma once

#include <dassie/file_system.h>

#include "common/proto/namespace.pb.h"

namespace dassie::hdfs {

FileStatus from_wire(const proto::FileStatus& status);
std::vector<BlockLocation> from_wire(const proto::LocatedBlocks& located);
AclEntry from_wire(const proto::AclEntry& entry);
std::vector<AclEntry> from_wire(const proto::AclStatusReply::Status& status);
proto::AclEntry to_wire(const AclEntry& entry);

/// Takes a name such as "user.colour". Throws kUsage if it has no known namespace.
proto::Xattr xattr_named(std::string_view name);
std::string full_name(const proto::Xattr& attribute);

}  // namespace dassie::hdfs
