#pragma once

#include "common/net/listener.h"
#include "datanode/operations.h"

namespace dassie::datanode {

/// Serves the data transfer protocol until the process ends. Each connection has a thread, since
/// its work is blocking disk access.
void serve_transfers(const Context& context, net::Listener listener);

}  // namespace dassie::datanode
