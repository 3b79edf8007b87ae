#pragma once

#include <array>
#include <list>
#include <mutex>

#include "common/net/socket.h"

namespace dassie::datanode {

/// Bounds the connections of a transfer port, each of which holds a thread, and ends the stalled
/// ones when others need their places. Thread-safe.
class Connections {
 public:
  enum class Use {
    kWaiting,  ///< For a request. When there are too many, the oldest is ended.
    kReading,
    kWriting,
    kCopying,  ///< From another datanode. These have places of their own, so that repair goes on.
  };

  /// One connection, which waits at first.
  class Seat {
   public:
    Seat(Connections& owner, net::Socket socket);
    Seat(const Seat&) = delete;
    ~Seat();

    net::Socket& socket() { return socket_; }
    /// Throws if there is no place for that use.
    void begin(Use use);

   private:
    friend Connections;
    void enter(Use use);
    void leave();
    void end();
    /// How long no byte has passed either way.
    Duration silence(Instant now) const;

    Connections& owner_;
    net::Socket socket_;
    std::list<Seat*>* room_ = nullptr;
    std::list<Seat*>::iterator place_;
    Instant since_;
    bool is_ended_ = false;
  };

  explicit Connections(size_t most_operations) : most_operations_(most_operations) {}

 private:
  std::list<Seat*>& room(Use use) { return rooms_.at(static_cast<size_t>(use)); }
  bool has_place_for(Use use);
  void end_stalled();

  size_t most_operations_;
  std::mutex mutex_;
  /// By use, oldest first.
  std::array<std::list<Seat*>, 4> rooms_;
  Instant next_search_;
};

}  // namespace dassie::datanode
