// usage: load URI create|mkdir|rename|delete|stat DIRECTORY COUNT [CONNECTIONS]
//
// Makes COUNT calls to a namenode, and prints the seconds. Each of 32 callers works in a directory
// of its own, and waits for one reply before its next call. One thread plays them all, to leave the
// processor to the server. `create` also closes the file.
#include <poll.h>

#include <iostream>

#include "common/error.h"
#include "common/rpc/connection.h"
#include "common/rpc/protocols.h"
#include "common/user.h"

namespace dassie {
namespace {

using namespace client_protocol;

constexpr int32_t kCallers = 32;
constexpr Duration kTimeout = std::chrono::minutes(1);

class Load {
 public:
  Load(const net::Endpoint& namenode, std::string verb, std::string directory, uint64_t count,
       size_t connections)
      : verb_(std::move(verb)), directory_(std::move(directory)), count_(count) {
    while (connections_.size() < connections) {
      connections_.emplace_back(net::Socket::connect(namenode, kTimeout), kProtocol, login_name(),
                                client_id_);
      watched_.push_back({connections_.back().socket().descriptor(), POLLIN, 0});
    }
  }

  void run() {
    for (int32_t index = 0; index < kCallers; ++index) {
      callers_.at(index) = {.number = static_cast<uint64_t>(index), .call_id = index};
      begin(callers_.at(index));
    }
    for (rpc::Connection& connection : connections_) connection.flush();
    while (done_ < count_) {
      if (::poll(watched_.data(), watched_.size(), kTimeout.count()) <= 0)
        fail(ErrorKind::kUnreachable, "the namenode does not answer");
      for (size_t index = 0; index < watched_.size(); ++index) {
        if (watched_[index].revents != 0) serve(connections_[index]);
      }
    }
  }

 private:
  struct Caller {
    uint64_t number;
    int32_t call_id;
    bool is_closing = false;
  };

  void serve(rpc::Connection& connection) {
    do {
      const rpc::Response response = connection.receive();
      go_on(callers_.at(static_cast<uint32_t>(response.call_id()) % kCallers), response);
    } while (connection.socket().has_unread());
    connection.flush();
  }

  std::string path_of(const Caller& caller) const {
    return fmt::format("{}/{}/{}", directory_, caller.number % kCallers, caller.number / kCallers);
  }

  template <class Request, class Reply>
  void call(Caller& caller, rpc::Method<Request, Reply> method, const Request& request) {
    caller.call_id += kCallers;
    connections_[caller.call_id % kCallers % connections_.size()].add(method.name, caller.call_id,
                                                                      0, request);
  }

  void begin(Caller& caller) {
    if (caller.number >= count_) return;
    const std::string path = path_of(caller);
    if (verb_ == "create") {
      CreateRequest request;
      request.set_path(path);
      request.mutable_masked()->set_mode(0644);
      request.set_client(name_);
      request.set_flags(CREATE);
      request.set_create_parents(true);
      request.set_replication(1);
      request.set_block_size(128 * kMiB);
      call(caller, kCreate, request);
    } else if (verb_ == "mkdir") {
      MkdirsRequest request;
      request.set_path(path);
      request.mutable_masked()->set_mode(0755);
      request.set_create_parents(true);
      call(caller, kMkdirs, request);
    } else if (verb_ == "rename") {
      RenameRequest request;
      request.set_source(path);
      request.set_target(path + "-renamed");
      call(caller, kRename, request);
    } else if (verb_ == "delete") {
      DeleteRequest request;
      request.set_path(path);
      request.set_recursive(false);
      call(caller, kDelete, request);
    } else if (verb_ == "stat") {
      PathRequest request;
      request.set_path(path);
      call(caller, kGetFileInfo, request);
    } else {
      fail(ErrorKind::kUsage, "there is no call {}", verb_);
    }
  }

  void go_on(Caller& caller, const rpc::Response& response) {
    const bool has_created = verb_ == "create" && !caller.is_closing;
    const bool has_status = has_created || verb_ == "stat";
    response.take(has_status ? static_cast<rpc::Message&>(status_) : answer_);
    if (!(has_status ? status_.has_status() : answer_.result()))
      fail(ErrorKind::kIo, "{} of {} has failed", verb_, path_of(caller));
    caller.is_closing = has_created;
    if (has_created) {
      CompleteRequest request;
      request.set_path(path_of(caller));
      request.set_client(name_);
      request.set_file_id(status_.status().file_id());
      call(caller, kComplete, request);
    } else {
      ++done_;
      caller.number += kCallers;
      begin(caller);
    }
  }

  std::string verb_;
  std::string directory_;
  uint64_t count_;
  uint64_t done_ = 0;
  std::string client_id_ = rpc::new_client_id();
  std::string name_ = fmt::format("load-{}", wall_time_ms());
  std::vector<rpc::Connection> connections_;
  std::vector<pollfd> watched_;
  std::array<Caller, kCallers> callers_{};
  StatusReply status_;
  BoolReply answer_;
};

}  // namespace
}  // namespace dassie

int main(int argc, char** argv) try {
  using namespace dassie;
  if (argc != 5 && argc != 6) fail(ErrorKind::kUsage, "usage: load URI CALL DIRECTORY COUNT [N]");
  const std::string_view uri = argv[1];
  Load load(net::Endpoint::parse(uri.substr(uri.rfind('/') + 1)), argv[2], argv[3],
            std::stoul(argv[4]), argc == 6 ? std::stoul(argv[5]) : 1);
  const Instant started = SteadyClock::now();
  load.run();
  std::cout << std::chrono::duration<double>(SteadyClock::now() - started).count() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
