#include "datanode/acknowledger.h"

#include <algorithm>

#include "common/error.h"
#include "common/log.h"
#include "common/transfer/packet.h"

namespace dassie::datanode {
namespace {

bool reports_success(const proto::PacketAck& ack) {
  return std::ranges::count(ack.statuses(), proto::TRANSFER_OK) == ack.statuses_size();
}

}  // namespace

Acknowledger::Acknowledger(const net::Socket& upstream, net::Socket* downstream, Claim& claim)
    : upstream_(upstream), downstream_(downstream), claim_(claim) {
  if (!downstream_) return;
  thread_ = std::jthread([this](const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (added_.wait(lock, stop, [this] { return !waiting_.empty(); })) {
      const Outcome outcome = waiting_.front();
      waiting_.pop_front();
      lock.unlock();
      send(outcome);
      lock.lock();
    }
  });
}

Acknowledger::~Acknowledger() = default;

void Acknowledger::add(const Outcome& outcome) {
  if (!downstream_) {
    send(outcome);
    return;
  }
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(outcome);
  added_.notify_one();
}

void Acknowledger::send(const Outcome& outcome) {
  if (failed_) return;
  proto::PacketAck ack;
  ack.set_sequence(outcome.sequence);
  ack.add_statuses(outcome.status);
  if (!outcome.reason.empty()) ack.set_reason(outcome.reason);
  if (downstream_ && outcome.status == proto::TRANSFER_OK) add_downstream_statuses(ack);
  if (reports_success(ack)) {
    claim_.acknowledged(outcome.length);
  } else {
    ack.set_sequence(transfer::kFailureSequence);
    failed_ = true;
    // Frees the receiving thread, if it is stuck passing a packet on.
    if (downstream_) downstream_->shutdown();
  }
  try {
    transfer::send_message(upstream_, ack);
  } catch (const Error&) {
    failed_ = true;  // The receiving thread meets the same broken connection, and logs it.
  }
}

void Acknowledger::add_downstream_statuses(proto::PacketAck& ack) const {
  try {
    const auto theirs = transfer::receive<proto::PacketAck>(*downstream_);
    if (theirs.sequence() != ack.sequence() && reports_success(theirs)) {
      fail(ErrorKind::kIo, "{} acknowledged the wrong packet", downstream_->peer());
    }
    ack.mutable_statuses()->MergeFrom(theirs.statuses());
    if (theirs.has_reason()) ack.set_reason(theirs.reason());
  } catch (const Error& error) {
    log::warn("the next node of a pipeline has failed: {}", error.what());
    ack.add_statuses(proto::TRANSFER_ERROR);
    ack.set_reason(error.what());
  }
}

}  // namespace dassie::datanode
