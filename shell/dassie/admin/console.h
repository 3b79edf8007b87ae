#pragma once

#include <dassie/client.h>

#include "client/hdfs/session.h"
#include "common/arguments.h"
#include "shell/dfs/output.h"

namespace dassie::shell {

using dfs::flush_out;
using dfs::print;
using dfs::printable;
using dfs::shown;

/// An administrator's connection to a namenode.
class Console {
 public:
  /// To the namenode that holds `path`.
  Console(const Config& config, std::string_view path);

  Client& client() { return client_; }
  hdfs::Session& session() { return session_; }
  /// In the order of their addresses.
  std::vector<proto::Datanode> datanodes(proto::DatanodeReportRequest::Type type);

  /// A call that needs the cluster's secret, and may take long.
  template <class Request, class Reply>
  Reply command(rpc::Method<Request, Reply> method, const Request& request) {
    return rpc::Client(command_options()).call(method, request);
  }

 private:
  rpc::ClientOptions command_options() const;

  Client client_;
  hdfs::Session session_;
};

/// Such as "127.0.0.1:20001".
std::string address_of(const proto::Datanode& node);

/// Prints what needs an operator about the datanodes themselves.
void print_datanode_warnings(const std::vector<proto::Datanode>& nodes);

}  // namespace dassie::shell
