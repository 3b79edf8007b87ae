// What a server's clients may hold together. Holders of the secret count against none of it, so
// that members get in whatever clients do. docs/configuration.md states these numbers.
#pragma once

#include "common/allowance.h"
#include "common/bytes.h"

namespace dassie::rpc {

/// A frame of up to this size needs no share of memory, so ordinary calls go on when none is left.
inline constexpr size_t kSmallFrameBytes = 16 * kKiB;

struct Limits {
  bool lacks_memory() const {
    return queued_calls.is_used_up() || request_bytes.is_used_up() || reply_bytes.is_used_up();
  }

  /// A connection counts until its last call has been answered, even if the peer has gone.
  Allowance connections;
  /// Calls without a sent reply, beyond the first of each connection. This also bounds any queue
  /// behind the server, since its entries hold their calls.
  Allowance queued_calls{4096};
  /// Large requests, from their announcement until they are answered.
  Allowance request_bytes{64 * kMiB};
  /// Large replies, until they are sent.
  Allowance reply_bytes{128 * kMiB};
};

}  // namespace dassie::rpc
