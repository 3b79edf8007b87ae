#pragma once

#include <dassie/file_system.h>

#include "client/hdfs/session.h"

namespace dassie::hdfs {

/// Combines the checksums that the datanodes give for a file's blocks, as Hadoop's client does.
FileChecksum file_checksum(Session& session, const std::string& path);

}  // namespace dassie::hdfs
