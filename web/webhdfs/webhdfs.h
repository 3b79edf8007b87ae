// Hadoop's REST protocol for the file system.
#pragma once

#include "web/visit.h"

namespace dassie::web::webhdfs {

inline constexpr std::string_view kPrefix = "/webhdfs/v1";

void serve(Visit& visit, const std::string& path);

Status status_of(const std::exception& error);
/// Answers with a RemoteException.
void refuse(Exchange& exchange, const std::exception& error);

}  // namespace dassie::web::webhdfs
