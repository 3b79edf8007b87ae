// What a server offers, apart from how it talks.
#pragma once

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/rpc/frame.h"
#include "common/rpc/method.h"

namespace dassie::rpc {

/// The other end of a connection.
struct Peer {
  /// Unique among the server's connections.
  uint64_t connection = 0;
  std::string ip;
  /// The name that the peer acts under, which the server has checked.
  std::string user;
  std::vector<std::string> groups;
};

/// A call that waits for its reply. Answer it once, from any thread.
class Call {
 public:
  virtual ~Call() = default;

  virtual const Peer& peer() const = 0;
  /// The same for each retry of this call, and for no other call.
  virtual std::string retry_key() const = 0;
  virtual void reply(const Message& result) = 0;
  virtual void fail(const std::exception& error) = 0;
};

using CallPtr = std::shared_ptr<Call>;

/// The methods of one protocol. A handler that throws fails its call.
class Service {
 public:
  struct Handler {
    std::function<void(const CallPtr&, std::string_view arguments)> run;
    bool blocks = false;
  };

  explicit Service(Protocol served) : protocol(served) {}

  /// `handler(call, request)` runs on a network thread, and answers the call then or later.
  template <class Request, class Reply, class Function>
  void on(Method<Request, Reply> method, Function handler) {
    handlers[std::string(method.name)].run = [handler](const CallPtr& call,
                                                       std::string_view arguments) {
      Request request;
      take_delimited(arguments, request);
      handler(call, std::move(request));
    };
  }

  /// `handler(request)` returns the reply. It runs in a pool of threads, and may take its time.
  template <class Request, class Reply, class Function>
  void on_blocking(Method<Request, Reply> method, Function handler) {
    on(method, [handler](const CallPtr& call, const Request& request) {
      const Reply reply = handler(request);
      call->reply(reply);
    });
    handlers[std::string(method.name)].blocks = true;
  }

  Protocol protocol;
  std::map<std::string, Handler, std::less<>> handlers;
  /// Told before the first call of a connection to this service, and at its end. Both optional.
  std::function<void(const Peer&)> on_connect;
  std::function<void(const Peer&)> on_disconnect;
};

}  // namespace dassie::rpc
