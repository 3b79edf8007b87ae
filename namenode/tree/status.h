#pragma once

#include "common/proto/namespace.pb.h"
#include "namenode/context.h"

namespace dassie::namenode {

/// An inode as clients see it. They expect a name in listings only.
proto::FileStatus status_of(const Inode& inode, std::string_view name = {});

}  // namespace dassie::namenode
