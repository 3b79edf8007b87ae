#pragma once

#include "namenode/blocks/mender.h"

namespace dassie::namenode {

/// Moves replicas from fuller datanodes to emptier ones for a few seconds, until each is within the
/// threshold of the average or no move would help. No block loses a replica or a rack by it.
proto::BalanceReply balance(Driver& driver, Mender& mender, const proto::BalanceRequest& request);

}  // namespace dassie::namenode
