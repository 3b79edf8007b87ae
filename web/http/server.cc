// The only file that includes Beast, which is slow to compile.
#include "web/http/server.h"

#include <sys/socket.h>
#include <unistd.h>

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <sstream>
#include <thread>

#include "common/allowance.h"
#include "common/error.h"
#include "common/log.h"
#include "common/proto/rpc.pb.h"
#include "common/rpc/frame.h"

namespace dassie::web {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;

/// Room for two of HDFS's longest paths, with each byte escaped.
constexpr size_t kLargestHead = 64 * kKiB;
constexpr size_t kBufferBytes = 2 * kLargestHead;
constexpr unsigned kHttp11 = 11;

/// A socket as Beast reads it.
struct Inlet {
  template <class Buffers>
  size_t read_some(const Buffers& buffers, beast::error_code& error) {
    const boost::asio::mutable_buffer buffer = *boost::asio::buffer_sequence_begin(buffers);
    const auto left = std::chrono::ceil<Duration>(deadline - SteadyClock::now());
    if (left.count() <= 0 || !socket.wait_readable(left)) {
      error = boost::asio::error::timed_out;
      return 0;
    }
    const ssize_t count =
        TEMP_FAILURE_RETRY(::recv(socket.descriptor(), buffer.data(), buffer.size(), 0));
    error.assign(count < 0 ? errno : 0, beast::system_category());
    if (count == 0) error = boost::asio::error::eof;
    return std::max<ssize_t>(count, 0);
  }

  /// Beast checks that it is there, and never calls it.
  template <class Buffers>
  size_t read_some(const Buffers& buffers);

  void allow(Duration time) { deadline = SteadyClock::now() + time; }

  const net::Socket& socket;
  net::Visitor peer;
  Instant deadline;
  beast::flat_buffer unparsed{kBufferBytes};
};

// NOLINTNEXTLINE(misc-multiple-inheritance): all three are interfaces.
class BeastExchange final : public Exchange, private Source, private Sink {
 public:
  BeastExchange(Inlet& inlet, const HttpOptions& options) : inlet_(inlet), options_(options) {
    parser_.header_limit(kLargestHead);
    parser_.body_limit(UINT64_MAX);
  }

  beast::error_code read_head() {
    beast::error_code error;
    inlet_.allow(options_.request_timeout);
    http::read_header(inlet_, inlet_.unparsed, parser_, error);
    awaits_continue_ = beast::iequals(parser_.get()[http::field::expect], "100-continue");
    return error;
  }

  /// Whether the connection can take another request.
  bool has_ended_in_step() const { return is_answered_ && response_.keep_alive(); }

  const net::Visitor& peer() const override { return inlet_.peer; }
  std::string_view method() const override { return parser_.get().method_string(); }
  std::string_view target() const override { return parser_.get().target(); }
  std::string_view header(std::string_view name) const override { return parser_.get()[name]; }
  Source& body() override { return *this; }
  bool has_sent_head() const override { return has_sent_head_; }

  Sink& answer(Head head, std::optional<uint64_t> length) override {
    response_ = {static_cast<http::status>(head.status), kHttp11};
    response_.set(http::field::content_type, head.content_type);
    head.headers.insert(options_.headers.begin(), options_.headers.end());
    for (const auto& [name, value] : head.headers) response_.set(name, value);
    const bool is_modern = parser_.is_header_done() && parser_.get().version() == kHttp11;
    if (length) response_.content_length(*length);
    if (!length) response_.chunked(is_modern);
    response_.keep_alive(is_modern && parser_.is_done() && parser_.keep_alive());
    return *this;
  }

 private:
  const net::Socket& socket() const { return inlet_.socket; }

  size_t read(std::span<char> buffer) override {
    if (std::exchange(awaits_continue_, false)) socket().write({"HTTP/1.1 100 Continue\r\n\r\n"});
    // Beast reads no more at a time than there is room for.
    inlet_.unparsed.reserve(kBufferBytes);
    http::buffer_body::value_type& room = parser_.get().body();
    room.data = buffer.data();
    room.size = buffer.size();
    while (room.size == buffer.size() && !buffer.empty() && !parser_.is_done()) {
      beast::error_code error;
      inlet_.allow(options_.stall_timeout);
      http::read_some(inlet_, inlet_.unparsed, parser_, error);
      if (error && error != http::error::need_buffer)
        fail(ErrorKind::kUsage, "the body of the request broke off: {}", error.message());
    }
    return buffer.size() - room.size;
  }

  void write(std::string_view data) override {
    if (!data.empty()) send(data);
  }

  void close() override {
    send("");
    is_answered_ = true;
  }

  void send(std::string_view data) {
    std::ostringstream head;
    if (!std::exchange(has_sent_head_, true)) head << response_.base();
    if (method() == "HEAD") {
      socket().write({head.view()});
    } else if (response_.chunked()) {
      socket().write({head.view(), fmt::format("{:x}\r\n", data.size()), data, "\r\n"});
    } else {
      socket().write({head.view(), data});
    }
  }

  Inlet& inlet_;
  const HttpOptions& options_;
  http::request_parser<http::buffer_body> parser_;
  http::response<http::empty_body> response_;
  bool awaits_continue_ = false;
  bool has_sent_head_ = false;
  bool is_answered_ = false;
};

void turn_away_rpc(const net::Socket& socket, const std::string& advice) {
  proto::ResponseHeader header;
  header.set_call_id(UINT32_MAX);
  header.set_status(proto::ResponseHeader::FATAL);
  header.set_detail(proto::ResponseHeader::INVALID_HEADER);
  header.set_exception_class(std::string(java_class_of(ErrorKind::kIo)));
  header.set_message(advice);
  socket.write({rpc::make_frame({&header})});
}

/// Closing with bytes unread would reset the connection, and could destroy the last answer.
void linger(Inlet& inlet, Duration time) {
  ::shutdown(inlet.socket.descriptor(), SHUT_WR);
  inlet.allow(time);
  inlet.unparsed.clear();
  for (beast::error_code error; !error;)
    inlet.read_some(inlet.unparsed.prepare(kLargestHead), error);
}

class Server {
 public:
  Server(HttpOptions options, std::function<void(Exchange&)> handler)
      : options_(std::move(options)), handler_(std::move(handler)) {}

  /// Those who are refused get no thread, so they cannot crowd others out.
  void admit(net::Socket socket, const net::Gate& gate) const {
    socket.set_timeout(options_.stall_timeout);
    net::Visitor peer;
    try {
      peer = gate.admit(socket.descriptor());
    } catch (const Error& error) {
      turn_away(socket, Status::kForbidden, error.what());
      return;
    }
    auto seat = seats_.take();
    if (!seat) {
      turn_away(socket, Status::kUnavailable,
                fmt::format("this server takes at most {} connections at a time",
                            options_.most_connections));
      return;
    }
    std::thread([this, seat = std::move(seat), socket = std::move(socket), peer] {
      try {
        for (Inlet inlet{socket, peer}; serve_request(inlet);) {
        }
      } catch (const std::exception& error) {
        // Clients often leave in the middle of a download, which is not worth a line in the log.
        if (kind_of(error) != ErrorKind::kUnreachable)
          log::warn("breaking off an answer to {}: {}", socket.peer(), error.what());
      }
    }).detach();
  }

 private:
  void turn_away(const net::Socket& socket, Status status, const std::string& reason) const {
    Inlet inlet{socket};
    BeastExchange(inlet, options_).answer_with({status}, reason + '\n');
  }

  /// Returns whether the connection can take another request.
  bool serve_request(Inlet& inlet) const {
    BeastExchange exchange(inlet, options_);
    const beast::error_code error = exchange.read_head();
    const std::string_view unparsed(static_cast<const char*>(inlet.unparsed.data().data()),
                                    inlet.unparsed.size());
    if (!error) {
      handler_(exchange);
    } else if (unparsed.starts_with(rpc::kMagic)) {
      turn_away_rpc(inlet.socket, options_.advice_for_rpc);
    } else if (error == http::error::header_limit) {
      exchange.answer_with({Status::kHeaderTooLarge},
                           fmt::format("a request's head has at most {} bytes\n", kLargestHead));
    } else if (error == http::error::end_of_stream ||
               error.category() == beast::system_category()) {
      return false;
    } else {
      exchange.answer_with({Status::kBadRequest},
                           fmt::format("this is not an HTTP request: {}\n", error.message()));
    }
    if (exchange.has_ended_in_step()) return true;
    linger(inlet, options_.request_timeout);
    return false;
  }

  HttpOptions options_;
  std::function<void(Exchange&)> handler_;
  Allowance seats_{options_.most_connections};
};

}  // namespace

void serve_http(net::Listener listener, HttpOptions options,
                std::function<void(Exchange&)> handler) {
  std::thread([listener = std::move(listener),
               server = Server(std::move(options), std::move(handler))] {
    listener.accept_forever(
        [&](net::Socket socket) { server.admit(std::move(socket), listener.options().gate); });
  }).detach();
}

}  // namespace dassie::web
