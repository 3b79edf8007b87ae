#pragma once

#include <dassie/file_system.h>

#include "client/hdfs/session.h"

namespace dassie::hdfs {

std::unique_ptr<Reader> open_reader(Session& session, const std::string& path,
                                    const ReadOptions& options);

}  // namespace dassie::hdfs
