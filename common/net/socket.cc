#include "common/net/socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <memory>

#include "common/error.h"

namespace dassie::net {
namespace {

constexpr size_t kReadAheadBytes = 4096;
constexpr size_t kMostDescriptors = 2;
constexpr size_t kMostPieces = 4;

struct alignas(cmsghdr) ControlBuffer {
  std::array<char, CMSG_SPACE(kMostDescriptors * sizeof(int))> bytes{};
};

Descriptor open_socket(int family) {
  Descriptor descriptor(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!descriptor) fail_errno("cannot open a socket");
  return descriptor;
}

[[noreturn]] void fail_connect(std::string_view peer, std::string_view reason) {
  fail(ErrorKind::kUnreachable, "cannot connect to {}: {}", peer, reason);
}

}  // namespace

sockaddr_un local_address(std::string_view name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return address;
}

Socket::Socket(Descriptor descriptor, std::string peer)
    : descriptor_(std::move(descriptor)), peer_(std::move(peer)), read_ahead_(kReadAheadBytes) {
  // A Unix socket refuses the first option, and has no need of it.
  const int on = 1;
  ::setsockopt(descriptor_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  ::setsockopt(descriptor_.get(), SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
}

Socket Socket::connect(const Endpoint& endpoint, Duration timeout) {
  // HDFS's protocol names datanodes by IPv4 address.
  const addrinfo hints{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  // Servers bind this address for that name, whatever /etc/hosts says or lacks.
  const char* host = endpoint.host == "localhost" ? kLoopback : endpoint.host.c_str();
  const int error = ::getaddrinfo(host, std::to_string(endpoint.port).c_str(), &hints, &found);
  if (error != 0) fail_connect(endpoint.to_string(), ::gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);

  int last_error = 0;
  for (const addrinfo* address = found; address; address = address->ai_next) {
    Socket socket(open_socket(address->ai_family), endpoint.to_string());
    socket.set_timeout(timeout);
    if (::connect(socket.descriptor(), address->ai_addr, address->ai_addrlen) == 0) return socket;
    last_error = errno == EINPROGRESS ? ETIMEDOUT : errno;
  }
  fail_connect(endpoint.to_string(), std::strerror(last_error));
}

Socket Socket::connect_local(std::string_view name, Duration timeout) {
  Socket socket(open_socket(AF_UNIX), std::string(name));
  socket.set_timeout(timeout);
  const sockaddr_un address = local_address(name);
  if (::connect(socket.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) !=
      0) {
    fail_connect(name, std::strerror(errno));
  }
  return socket;
}

std::pair<Socket, Socket> Socket::pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail_errno("cannot open a socket pair");
  }
  return {Socket(Descriptor(ends[0]), "a local process"),
          Socket(Descriptor(ends[1]), "a local process")};
}

void Socket::set_timeout(Duration timeout) const {
  const timeval limit{timeout.count() / 1000, timeout.count() % 1000 * 1000};
  ::setsockopt(descriptor(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  ::setsockopt(descriptor(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
}

size_t Socket::receive(std::span<char> buffer) {
  iovec piece{buffer.data(), buffer.size()};
  ControlBuffer control;
  msghdr message{.msg_iov = &piece,
                 .msg_iovlen = 1,
                 .msg_control = control.bytes.data(),
                 .msg_controllen = control.bytes.size()};
  const ssize_t count = TEMP_FAILURE_RETRY(::recvmsg(descriptor(), &message, MSG_CMSG_CLOEXEC));
  if (count < 0) fail_transfer();
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message); header && header->cmsg_type == SCM_RIGHTS) {
    std::vector<int> numbers((header->cmsg_len - CMSG_LEN(0)) / sizeof(int));
    std::memcpy(numbers.data(), CMSG_DATA(header), numbers.size() * sizeof(int));
    descriptors_ = std::vector<Descriptor>(numbers.begin(), numbers.end());
  }
  return count;
}

void Socket::read(std::span<char> buffer) {
  while (!buffer.empty()) {
    size_t count = 0;
    if (unread_.empty() && buffer.size() >= read_ahead_.size()) {
      count = receive(buffer);
    } else if (!at_end()) {
      count = std::min(buffer.size(), unread_.size());
      std::memcpy(buffer.data(), unread_.data(), count);
      unread_ = unread_.subspan(count);
    }
    if (count == 0) fail(ErrorKind::kUnreachable, "{} closed the connection", peer_);
    buffer = buffer.subspan(count);
  }
}

bool Socket::wait_readable(Duration timeout) const {
  pollfd watch{descriptor(), POLLIN, 0};
  return has_unread() ||
         TEMP_FAILURE_RETRY(::poll(&watch, 1, static_cast<int>(timeout.count()))) > 0;
}

bool Socket::at_end() {
  if (unread_.empty()) unread_ = std::span(read_ahead_).first(receive(read_ahead_));
  return unread_.empty();
}

void Socket::discard_until_end() {
  while (!at_end()) unread_ = {};
}

void Socket::write(std::initializer_list<std::string_view> pieces, bool more) const {
  std::array<iovec, kMostPieces> vectors{};
  size_t count = 0;
  for (const std::string_view piece : pieces) {
    if (!piece.empty()) vectors.at(count++) = {const_cast<char*>(piece.data()), piece.size()};
  }
  for (std::span<iovec> rest(vectors.data(), count); !rest.empty();) {
    const msghdr message{.msg_iov = rest.data(), .msg_iovlen = rest.size()};
    const ssize_t result =
        TEMP_FAILURE_RETRY(::sendmsg(descriptor(), &message, MSG_NOSIGNAL | (more ? MSG_MORE : 0)));
    if (result < 0) fail_transfer();
    auto sent = static_cast<size_t>(result);
    for (; !rest.empty() && sent >= rest[0].iov_len; rest = rest.subspan(1))
      sent -= rest[0].iov_len;
    if (sent > 0) rest[0] = {static_cast<char*>(rest[0].iov_base) + sent, rest[0].iov_len - sent};
  }
}

void Socket::write_from_file(const File& file, uint64_t offset, size_t length) const {
  auto position = static_cast<off_t>(offset);
  while (length > 0) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::sendfile(descriptor(), file.descriptor(), &position, length));
    if (count < 0 && errno == EIO) fail_errno("cannot read {}", file.name());
    if (count < 0) fail_transfer();
    if (count == 0) fail(ErrorKind::kIo, "{} ends at byte {}", file.name(), position);
    length -= count;
  }
}

void Socket::write_with_descriptors(std::string_view bytes,
                                    std::span<const int> descriptors) const {
  ensure(descriptors.size() <= kMostDescriptors, "descriptors fit the control buffer");
  iovec first_byte{const_cast<char*>(bytes.data()), 1};
  ControlBuffer control;
  msghdr message{.msg_iov = &first_byte,
                 .msg_iovlen = 1,
                 .msg_control = control.bytes.data(),
                 .msg_controllen = CMSG_SPACE(descriptors.size_bytes())};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(descriptors.size_bytes());
  std::memcpy(CMSG_DATA(header), descriptors.data(), descriptors.size_bytes());
  if (TEMP_FAILURE_RETRY(::sendmsg(descriptor(), &message, MSG_NOSIGNAL)) < 0) fail_transfer();
  write({bytes.substr(1)});
}

void Socket::shutdown() const { ::shutdown(descriptor(), SHUT_RDWR); }

void Socket::fail_transfer() const {
  if (errno == EAGAIN) fail(ErrorKind::kUnreachable, "{} did not answer in time", peer_);
  fail(ErrorKind::kUnreachable, "lost the connection to {}: {}", peer_, std::strerror(errno));
}

}  // namespace dassie::net
