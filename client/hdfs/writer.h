#pragma once

#include <dassie/file_system.h>

#include "client/hdfs/session.h"

namespace dassie::hdfs {

std::unique_ptr<Writer> create_file(Session& session, const std::string& path,
                                    const CreateOptions& options);
std::unique_ptr<Writer> append_to_file(Session& session, const std::string& path);

bool recover_lease(Session& session, const std::string& path);

}  // namespace dassie::hdfs
