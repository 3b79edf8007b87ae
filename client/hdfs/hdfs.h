#pragma once

#include <dassie/config.h>
#include <dassie/file_system.h>

#include <memory>

#include "common/net/endpoint.h"

namespace dassie::hdfs {

/// The file system of a Dassie or Apache namenode. It connects at the first call.
std::unique_ptr<FileSystem> connect(const Config& config, net::Endpoint namenode, std::string user);

}  // namespace dassie::hdfs
