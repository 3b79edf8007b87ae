// The audit log's lines, with the fields of Hadoop's.
#pragma once

#include <exception>

#include "common/proto/namespace.pb.h"
#include "common/rpc/service.h"

namespace dassie::namenode::audit {

/// What a call changes. Empty fields do not apply.
struct Subject {
  std::string source;
  std::string target;
  std::string permission;
};

template <class Request>
Subject subject_of(const Request& request) {
  return {request.path()};
}
Subject subject_of(const proto::RenameRequest& request);
Subject subject_of(const proto::ConcatRequest& request);
Subject subject_of(const proto::SetPermissionRequest& request);
Subject subject_of(const proto::SetOwnerRequest& request);

/// Some calls say with `false` that they have done nothing. Truncation says that it is under way.
template <class Request, class Reply>
bool has_taken_effect(const Reply& reply) {
  if constexpr (std::is_same_v<Reply, proto::BoolReply> &&
                !std::is_same_v<Request, proto::TruncateRequest>) {
    return reply.result();
  }
  return true;
}

/// A call that may come to be logged. It is described at once, which spares the driver's thread.
class Entry {
 public:
  Entry(const rpc::Peer& peer, std::string_view command, const Subject& subject);

  void log_change() const;
  /// Logs only a lack of permission.
  void log_failure(const std::exception& failure) const;

 private:
  std::string fields_;
};

}  // namespace dassie::namenode::audit
