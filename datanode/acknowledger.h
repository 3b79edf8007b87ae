#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "common/transfer/operation.h"
#include "datanode/replica_writer.h"

namespace dassie::datanode {

/// Tells the sender of a block how each packet has fared, here and on the nodes downstream. With a
/// node downstream, a thread waits for its word, so that receiving goes on meanwhile.
class Acknowledger {
 public:
  struct Outcome {
    int64_t sequence;
    proto::TransferStatus status;
    /// The replica's length after the packet.
    uint64_t length;
    /// Why it has failed, if it has.
    std::string reason;
  };

  /// `downstream` is null at the end of the pipeline.
  Acknowledger(const net::Socket& upstream, net::Socket* downstream, Claim& claim);
  /// Returns when all outcomes have been sent, or one failure.
  ~Acknowledger();

  void add(const Outcome& outcome);
  /// Whether a failure has been reported, after which nothing more is.
  bool has_failed() const { return failed_; }

 private:
  void send(const Outcome& outcome);
  void add_downstream_statuses(proto::PacketAck& ack) const;

  const net::Socket& upstream_;
  net::Socket* downstream_;
  Claim& claim_;
  std::atomic<bool> failed_ = false;
  std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<Outcome> waiting_;
  std::jthread thread_;
};

}  // namespace dassie::datanode
