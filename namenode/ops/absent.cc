// Features that Dassie does not have. It answers as a cluster does on which nobody uses them.
#include "common/transfer/operation.h"
#include "namenode/ops/ops.h"
#include "namenode/tree/permissions.h"

namespace dassie::namenode::ops {

proto::Empty get_nothing(const ReadContext& /*context*/, const proto::Empty& /*request*/) {
  return {};
}

proto::EmptyPage list_nothing(const ReadContext& /*context*/, const proto::Empty& /*request*/) {
  proto::EmptyPage page;
  page.set_has_more(false);
  return page;
}

proto::EnclosingRootReply get_enclosing_root(const ReadContext& /*context*/,
                                             const proto::Empty& /*request*/) {
  proto::EnclosingRootReply reply;
  reply.set_path("/");
  return reply;
}

proto::StoragePoliciesReply get_storage_policy(const ReadContext& /*context*/,
                                               const proto::Empty& /*request*/) {
  constexpr uint32_t kHotPolicyId = 7;
  proto::StoragePoliciesReply reply;
  proto::StoragePoliciesReply::Policy& policy = *reply.mutable_policy();
  policy.set_id(kHotPolicyId);
  policy.set_name("HOT");
  policy.mutable_creation()->add_types(transfer::kDiskStorage);
  return reply;
}

proto::Empty refuse_snapshot(const ReadContext& context, const proto::PathRequest& request) {
  const Path path = resolve(context, request.path());
  path.inode();
  fail(ErrorKind::kNoSnapshots, "{} is not a snapshottable directory: Dassie has no snapshots",
       path.text());
}

}  // namespace dassie::namenode::ops
