#include "common/rpc/server.h"

// Asio 1.81 uses std::exchange without including its header.
#include <utility>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <cstring>
#include <deque>
#include <list>

#include "common/log.h"
#include "common/rpc/session.h"

namespace dassie::rpc {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

/// Past this many calls without a sent reply, a connection is not read.
constexpr size_t kMostCallsInFlight = 256;
/// Connections that have not said who they are, and those that have been refused. Past these
/// numbers the oldest is dropped, so silent ones cannot keep anyone from being heard.
constexpr size_t kMostNewcomers = 4096;
constexpr size_t kMostLeaving = 256;
/// How long a client may hold what others lack without finishing a request or taking a reply.
constexpr Duration kPatienceWhenShort = std::chrono::seconds(5);
constexpr Duration kSweepInterval{500};
constexpr Duration kPauseAfterFailedAccept{100};

class Connection;

/// Open connections of one thread, oldest first.
struct Room {
  size_t capacity;
  std::list<Connection*> connections;
};

/// An event loop, and its connections other than those of members.
struct Loop {
  explicit Loop(size_t most_newcomers) : newcomers{most_newcomers} {}

  Room newcomers;
  Room clients{SIZE_MAX};
  Room leaving{kMostLeaving};
  asio::io_context events{1};
};

// NOLINTBEGIN(clang-analyzer-core.*): the analyzer does not see a coroutine's frame being set up.
/// A session on a socket. Everything but send() runs on the socket's one thread.
class Connection final : public Session {
 public:
  Connection(tcp::socket socket, ServerContext& server, uint64_t number, Loop& loop)
      : Session(server, number),
        loop_(loop),
        socket_(std::move(socket)),
        written_(socket_.get_executor(), asio::steady_timer::time_point::max()) {}

  static asio::awaitable<void> serve(tcp::socket socket, ServerContext* server, uint64_t number,
                                     Loop* loop) {
    const auto connection = std::make_shared<Connection>(std::move(socket), *server, number, *loop);
    try {
      if (connection->accept_peer(connection->socket_.native_handle()))
        co_await connection->read_requests();
      co_await connection->take_leave();
    } catch (const boost::system::system_error&) {  // NOLINT(bugprone-empty-catch)
      // The peer has gone, which is how most connections end.
    }
    connection->close();
    connection->disconnect();
  }

  void send(Outgoing reply) override {
    asio::dispatch(socket_.get_executor(),
                   [this, alive = shared_from_this(), reply = std::move(reply)]() mutable {
                     if (!socket_.is_open()) return;
                     unsent_bytes_ += reply.frame.size();
                     waiting_.push_back(std::move(reply));
                     if (writing_.empty()) write_waiting();
                   });
  }

  void close_if_in_the_way(Instant now) {
    if (now - last_progress_ < kPatienceWhenShort) return;
    if (room_ == &loop_.leaving) {
      close();
      return;
    }
    const bool holds_memory = is_reading_large_ || !writing_.empty();
    const bool waits_for_server = !holds_memory && replies_owed() > 0;
    if ((holds_memory && limits().lacks_memory()) ||
        (is_client() && !waits_for_server && limits().connections.is_used_up())) {
      log::info("closing a stalled or idle connection from {} to make room", peer().ip);
      close();
    }
  }

 private:
  asio::awaitable<void> read_requests() {
    enter(&loop_.newcomers);
    co_await fill(kPreambleBytes);
    for (bool goes_on = accept_preamble(take(kPreambleBytes)); goes_on;) {
      while (socket_.is_open() &&
             (replies_owed() >= kMostCallsInFlight || unsent_bytes_ > kSmallFrameBytes)) {
        co_await next_write();
      }
      if (!socket_.is_open()) co_return;
      if (is_client() || holds_secret()) enter(is_client() ? &loop_.clients : nullptr);
      if (unread() < kFrameLengthBytes) co_await fill(kFrameLengthBytes);
      const auto length = load_big_endian<uint32_t>(&take(kFrameLengthBytes).front());
      if (!accept_frame_length(length)) co_return;
      if (length > kSmallFrameBytes) {
        goes_on = co_await read_large_frame(length);
      } else {
        if (unread() < length) co_await fill(length);
        goes_on = accept_frame(take(length));
      }
      last_progress_ = SteadyClock::now();
    }
  }

  asio::awaitable<bool> read_large_frame(size_t length) {
    std::optional<Allowance::Share> memory = reserve(length);
    if (!memory) {
      co_await fill(kSmallFrameBytes);
      const bool goes_on = decline_frame(take(kSmallFrameBytes));
      if (goes_on) co_await skip(length - kSmallFrameBytes);
      co_return goes_on;
    }
    const auto frame = std::make_unique_for_overwrite<char[]>(length);  // NOLINT(*-c-arrays)
    const size_t arrived = take(unread()).copy(frame.get(), length);
    is_reading_large_ = true;
    last_progress_ = SteadyClock::now();
    co_await asio::async_read(socket_, asio::buffer(frame.get(), length) + arrived,
                              asio::use_awaitable);
    is_reading_large_ = false;
    co_return accept_frame({frame.get(), length}, *std::move(memory));
  }

  /// Closing with bytes unread would reset the connection before the peer has seen why.
  asio::awaitable<void> take_leave() {
    if (!socket_.is_open()) co_return;
    enter(&loop_.leaving);
    while (!writing_.empty()) co_await next_write();
    socket_.shutdown(tcp::socket::shutdown_send);
    co_await skip(kMaxFrameBytes);
  }

  void enter(Room* room) {
    if (room == room_) return;
    if (room_) room_->connections.erase(seat_);
    room_ = room;
    if (!room) return;
    seat_ = room->connections.insert(room->connections.end(), this);
    if (room->connections.size() > room->capacity) room->connections.front()->close();
  }

  /// Fails what is being read or written, which ends serve().
  void close() {
    enter(nullptr);
    waiting_.clear();
    error_code ignored;
    ignored = socket_.close(ignored);
    written_.cancel();
  }

  size_t unread() const { return filled_ - taken_; }

  std::string_view take(size_t count) {
    taken_ += count;
    return {input_.data() + taken_ - count, count};
  }

  /// Reads until `count` bytes are unread, which must fit the buffer.
  asio::awaitable<void> fill(size_t count) {
    std::memmove(input_.data(), input_.data() + taken_, unread());
    filled_ = unread();
    taken_ = 0;
    while (filled_ < count) {
      filled_ +=
          co_await socket_.async_read_some(asio::buffer(input_) + filled_, asio::use_awaitable);
    }
  }

  asio::awaitable<void> skip(size_t count) {
    while (count > 0) {
      co_await fill(1);
      count -= take(std::min(count, unread())).size();
    }
  }

  asio::awaitable<void> next_write() {
    co_await written_.async_wait(asio::as_tuple(asio::use_awaitable));
  }

  /// Sends all waiting replies in one write.
  void write_waiting() {
    writing_.swap(waiting_);
    buffers_.clear();
    for (const Outgoing& reply : writing_) buffers_.push_back(asio::buffer(reply.frame));
    asio::async_write(socket_, std::span(buffers_),
                      [this, alive = shared_from_this()](error_code error, size_t bytes) {
                        note_sent(writing_.size());
                        writing_.clear();
                        unsent_bytes_ -= bytes;
                        last_progress_ = SteadyClock::now();
                        if (error) close();
                        if (!waiting_.empty()) write_waiting();
                        written_.cancel();
                      });
  }

  Loop& loop_;
  Room* room_ = nullptr;
  std::list<Connection*>::iterator seat_;
  Instant last_progress_ = SteadyClock::now();
  tcp::socket socket_;
  asio::steady_timer written_;  // Never expires; cancelled to wake the reader after a write.
  std::array<char, kSmallFrameBytes> input_;
  size_t filled_ = 0;
  size_t taken_ = 0;
  bool is_reading_large_ = false;
  std::vector<Outgoing> waiting_;
  std::vector<Outgoing> writing_;
  std::vector<asio::const_buffer> buffers_;
  size_t unsent_bytes_ = 0;
};

asio::awaitable<void> rest(Duration time) {
  asio::steady_timer timer(co_await asio::this_coro::executor, time);
  co_await timer.async_wait(asio::use_awaitable);
}

asio::awaitable<void> sweep(Loop* loop) {
  while (true) {
    co_await rest(kSweepInterval);
    const Instant now = SteadyClock::now();
    for (Room* room : {&loop->newcomers, &loop->clients, &loop->leaving}) {
      for (auto seat = room->connections.begin(); seat != room->connections.end();)
        (*seat++)->close_if_in_the_way(now);
    }
  }
}
// NOLINTEND(clang-analyzer-core.*)

}  // namespace

/// An event loop for each thread; a connection stays on the loop that it was dealt to.
class Server::Loops {
 public:
  Loops(net::Listener listener, std::vector<Service> services, std::string secret, unsigned threads)
      : context_{std::move(services), std::move(secret), listener.options().gate,
                 Limits{Allowance(listener.options().most_connections)}} {
    for (unsigned count = 0; count < threads; ++count)
      loops_.emplace_back(kMostNewcomers / threads);
    asio::io_context& first = loops_.front().events;
    asio::co_spawn(first, accept({first, tcp::v4(), listener.release()}), asio::detached);
    for (Loop& loop : loops_) {
      asio::co_spawn(loop.events, sweep(&loop), asio::detached);
      threads_.emplace_back([&loop] { loop.events.run(); });
    }
  }

  ~Loops() {
    for (Loop& loop : loops_) loop.events.stop();
  }

 private:
  asio::awaitable<void> accept(tcp::acceptor acceptor) {
    for (uint64_t number = 1;; ++number) {
      Loop& loop = loops_[number % loops_.size()];
      tcp::socket socket(loop.events);
      auto [error] = co_await acceptor.async_accept(socket, asio::as_tuple(asio::use_awaitable));
      if (error) {
        log::warn("cannot accept a connection: {}", error.message());
        co_await rest(kPauseAfterFailedAccept);
        continue;
      }
      error = socket.set_option(tcp::no_delay(true), error);
      error = socket.set_option(tcp::socket::keep_alive(true), error);
      asio::co_spawn(loop.events, Connection::serve(std::move(socket), &context_, number, &loop),
                     asio::detached);
    }
  }

  // Blocking calls reply through the loops, so the loops are destroyed last.
  std::deque<Loop> loops_;
  ServerContext context_;
  std::vector<std::jthread> threads_;
};

Server::Server(net::Listener listener, std::vector<Service> services, std::string secret,
               unsigned threads)
    : loops_(std::make_unique<Loops>(std::move(listener), std::move(services), std::move(secret),
                                     threads)) {}

Server::~Server() = default;

}  // namespace dassie::rpc
