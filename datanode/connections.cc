#include "datanode/connections.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>

#include "common/error.h"
#include "common/log.h"
#include "common/net/listener.h"

namespace dassie::datanode {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostWaiting = 4096;
constexpr size_t kMostCopies = 256;
/// A reader that is ended connects again when it goes on.
constexpr Duration kPatienceWithReaders = 5s;
/// An idle writer sends a heartbeat more often than this.
constexpr Duration kPatienceWithWriters = 60s;
/// A search takes a system call for each connection.
constexpr Duration kSearchInterval = 500ms;

}  // namespace

Connections::Seat::Seat(Connections& owner, net::Socket socket)
    : owner_(owner), socket_(std::move(socket)) {
  begin(Use::kWaiting);
}

Connections::Seat::~Seat() {
  const std::scoped_lock lock(owner_.mutex_);
  leave();
}

void Connections::Seat::begin(Use use) {
  const std::scoped_lock lock(owner_.mutex_);
  if (is_ended_) fail(ErrorKind::kUnreachable, "{} has made room for others", socket_.peer());
  if (!owner_.has_place_for(use)) owner_.end_stalled();
  if (owner_.has_place_for(use)) {
    enter(use);
  } else if (use == Use::kCopying) {
    fail(ErrorKind::kIo, "the datanode is busy: it takes at most {} copies at a time", kMostCopies);
  } else {
    fail(ErrorKind::kIo, "the datanode is busy: it serves at most {} connections ({})",
         owner_.most_operations_, net::kMostConnectionsKey);
  }
}

void Connections::Seat::enter(Use use) {
  leave();
  room_ = &owner_.room(use);
  place_ = room_->insert(room_->end(), this);
  since_ = SteadyClock::now();
  if (use == Use::kWaiting && room_->size() > kMostWaiting) room_->front()->end();
}

void Connections::Seat::leave() {
  if (room_) std::exchange(room_, nullptr)->erase(place_);
}

void Connections::Seat::end() {
  leave();
  is_ended_ = true;
  socket_.shutdown();
}

Duration Connections::Seat::silence(Instant now) const {
  const auto in_use = std::chrono::duration_cast<Duration>(now - since_);
  tcp_info info{};
  socklen_t size = sizeof info;
  // A Unix socket keeps no such times, but its operations take a moment.
  if (::getsockopt(socket_.descriptor(), IPPROTO_TCP, TCP_INFO, &info, &size) != 0) return in_use;
  return std::min({in_use, Duration(info.tcpi_last_data_recv), Duration(info.tcpi_last_data_sent)});
}

bool Connections::has_place_for(Use use) {
  if (use == Use::kWaiting) return true;
  if (use == Use::kCopying) return room(use).size() < kMostCopies;
  return room(Use::kReading).size() + room(Use::kWriting).size() < most_operations_;
}

void Connections::end_stalled() {
  const Instant now = SteadyClock::now();
  if (now < next_search_) return;
  next_search_ = now + kSearchInterval;
  for (const Use use : {Use::kReading, Use::kWriting, Use::kCopying}) {
    const Duration patience = use == Use::kReading ? kPatienceWithReaders : kPatienceWithWriters;
    for (auto place = room(use).begin(); place != room(use).end();) {
      Seat& seat = **place++;
      if (seat.silence(now) < patience) continue;
      log::info("ending the stalled connection of {} to make room", seat.socket_.peer());
      seat.end();
    }
  }
}

}  // namespace dassie::datanode
