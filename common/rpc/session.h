#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/background.h"
#include "common/net/gate.h"
#include "common/proto/rpc.pb.h"
#include "common/rpc/limits.h"
#include "common/rpc/service.h"

namespace dassie::rpc {

/// What all connections of a server share.
struct ServerContext {
  std::vector<Service> services;
  std::string secret;
  net::Gate gate;
  Limits limits;
  ThreadPool blocking_calls{16};
};

/// A frame for the peer, and the shares that it holds until it is sent.
struct Outgoing {
  std::string frame;
  Allowance::Share place;
  Allowance::Share memory;
};

/// The server's side of one connection, without the socket: frames go in, and replies come out
/// through send().
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(ServerContext& server, uint64_t number) : server_(server), peer_{.connection = number} {}
  virtual ~Session() = default;

  /// These return false if the connection must close, once what was sent has gone out.
  bool accept_peer(int socket);
  bool accept_preamble(std::string_view preamble);
  bool accept_frame_length(size_t length);
  /// A large frame comes with what reserve() has given for it.
  bool accept_frame(std::string_view frame, Allowance::Share memory = {});
  /// Tells the caller to try again, given the start of a frame for which reserve() had nothing.
  bool decline_frame(std::string_view start);

  std::optional<Allowance::Share> reserve(size_t length) const;
  void disconnect();

  const Peer& peer() const { return peer_; }
  /// Queues a reply. Thread-safe.
  virtual void send(Outgoing reply) = 0;

 protected:
  const Limits& limits() const { return server_.limits; }
  bool holds_secret() const { return holds_secret_; }
  /// Whether it counts as a client's connection.
  bool is_client() const { return place_.has_value(); }

  /// The frames that have been promised and not sent. Each is passed to send() sooner or later.
  size_t replies_owed() const { return replies_owed_; }
  void note_sent(size_t replies) { replies_owed_ -= replies; }

 private:
  template <class Step>
  bool or_refuse(const Step& step);
  void send_now(std::string frame);
  void refuse(proto::ResponseHeader::Detail detail, const std::exception& error);
  void open(const proto::ConnectionContext& context);
  void begin_call(proto::RequestHeader header, std::string_view body,
                  std::optional<Allowance::Share> memory);
  void dispatch(const CallPtr& call, std::string_view body);
  void continue_handshake(Call& call, const proto::MethodHeader& method, std::string_view body);

  ServerContext& server_;
  Peer peer_;
  net::Visitor visitor_;
  std::optional<Allowance::Share> place_;
  bool is_open_ = false;  // Whether the context has arrived.
  const Service* service_ = nullptr;
  std::string client_nonce_;
  std::string server_nonce_;
  bool holds_secret_ = false;
  size_t replies_owed_ = 0;
};

}  // namespace dassie::rpc
