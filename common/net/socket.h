#pragma once

#include <sys/un.h>

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/clock.h"
#include "common/file.h"
#include "common/net/endpoint.h"

namespace dassie::net {

inline constexpr Duration kNoTimeout{0};

/// A blocking stream socket. Every failure of the connection, a timeout or an early end too, throws
/// kUnreachable. One thread may read while another writes.
class Socket {
 public:
  Socket(Descriptor descriptor, std::string peer);

  /// `timeout` also applies to each later read and write.
  static Socket connect(const Endpoint& endpoint, Duration timeout);
  /// Connects to a name in Linux's abstract namespace of Unix sockets.
  static Socket connect_local(std::string_view name, Duration timeout);
  static std::pair<Socket, Socket> pair();

  void set_timeout(Duration timeout) const;

  void read(std::span<char> buffer);
  /// Whether a read would make progress within the time, if only by meeting the end.
  bool wait_readable(Duration timeout) const;
  /// Whether bytes have been received beyond those read. It asks the kernel nothing.
  bool has_unread() const { return !unread_.empty(); }
  /// Waits for the next byte, and tells whether the stream ended instead.
  bool at_end();
  void discard_until_end();

  /// With `more`, the kernel holds a partly filled segment for the next write.
  void write(std::initializer_list<std::string_view> pieces, bool more = false) const;
  void write_from_file(const File& file, uint64_t offset, size_t length) const;

  /// Passes open files over a Unix socket. They arrive with `bytes`.
  void write_with_descriptors(std::string_view bytes, std::span<const int> descriptors) const;
  /// The descriptors that came with the bytes read so far.
  std::vector<Descriptor> take_descriptors() { return std::move(descriptors_); }

  /// Ends the stream both ways, which wakes any thread blocked on it. Thread-safe.
  void shutdown() const;

  int descriptor() const { return descriptor_.get(); }
  const std::string& peer() const { return peer_; }

 private:
  size_t receive(std::span<char> buffer);
  [[noreturn]] void fail_transfer() const;

  Descriptor descriptor_;
  std::string peer_;
  std::vector<char> read_ahead_;
  std::span<char> unread_;  // The part of read_ahead_ not yet handed out.
  std::vector<Descriptor> descriptors_;
};

/// The address of a name in the abstract namespace.
sockaddr_un local_address(std::string_view name);

}  // namespace dassie::net
