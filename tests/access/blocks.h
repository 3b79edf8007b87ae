// Speaking to a namenode and a datanode without the client library.
#pragma once

#include "common/rpc/client.h"
#include "common/rpc/protocols.h"
#include "common/transfer/operation.h"
#include "tests/cluster/test_cluster.h"

namespace dassie::test {

inline net::Endpoint port_of(const TestCluster& cluster, const std::string& setting) {
  return net::Endpoint::parse("127.0.0.1:" + cluster.config().get("dassie." + setting, ""));
}

/// The first block of a file, with the token that a reader gets.
inline proto::BlockHeader first_block(const TestCluster& cluster, const std::string& path) {
  proto::LocationsRequest request;
  request.set_path(path);
  request.set_offset(0);
  request.set_length(1);
  const proto::LocatedBlock block =
      rpc::Client({port_of(cluster, "namenode.port"), client_protocol::kProtocol})
          .call(client_protocol::kGetBlockLocations, request)
          .locations()
          .blocks(0);
  proto::BlockHeader header;
  *header.mutable_block() = block.block();
  *header.mutable_token() = block.token();
  return header;
}

/// Throws the first datanode's refusal.
inline net::Socket begin_operation(const TestCluster& cluster, transfer::Operation operation,
                                   const rpc::Message& request) {
  auto socket = net::Socket::connect(port_of(cluster, "datanode-1.port"), std::chrono::minutes(1));
  transfer::send_operation(socket, operation, request);
  transfer::receive_success(socket);
  return socket;
}

inline net::Socket begin_read(const TestCluster& cluster, const proto::BlockHeader& block) {
  proto::ReadBlockRequest request;
  *request.mutable_header()->mutable_base() = block;
  request.mutable_header()->set_client("test");
  request.set_offset(0);
  request.set_length(block.block().length());
  return begin_operation(cluster, transfer::Operation::kReadBlock, request);
}

inline net::Socket begin_write(
    const TestCluster& cluster, const proto::BlockHeader& block,
    proto::WriteBlockRequest::Stage stage = proto::WriteBlockRequest::CREATE) {
  proto::WriteBlockRequest request;
  *request.mutable_header()->mutable_base() = block;
  request.mutable_header()->set_client("test");
  request.set_stage(stage);
  request.set_pipeline_size(1);
  request.set_least_length(0);
  request.set_most_length(0);
  request.set_new_stamp(0);
  *request.mutable_checksum() = transfer::to_proto({});
  return begin_operation(cluster, transfer::Operation::kWriteBlock, request);
}

}  // namespace dassie::test
