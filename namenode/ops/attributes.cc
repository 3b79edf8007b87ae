#include "namenode/blocks/block_table.h"
#include "namenode/ops/ops.h"
#include "namenode/tree/changes.h"
#include "namenode/tree/permissions.h"

namespace dassie::namenode::ops {

proto::Empty set_permission(WriteContext& context, const proto::SetPermissionRequest& request) {
  Path path = resolve(context, request.path());
  check_owner(context, path);
  Inode inode = path.inode();
  inode.set_mode(request.permission().mode() & kModeBits);
  update(context, path, std::move(inode));
  return {};
}

proto::Empty set_owner(WriteContext& context, const proto::SetOwnerRequest& request) {
  Path path = resolve(context, request.path());
  check_owner(context, path);
  Inode inode = path.inode();
  const Caller& caller = context.caller;
  if (!is_superuser(context)) {
    if (request.has_owner() && request.owner() != caller.user) {
      fail(ErrorKind::kAccessDenied, "Only the superuser may give {} away", path.text());
    }
    if (request.has_group() && !is_member(caller, request.group())) {
      fail(ErrorKind::kAccessDenied, "User {} does not belong to {}", caller.user, request.group());
    }
  }
  if (std::max(request.owner().size(), request.group().size()) > kLongestName) {
    fail(ErrorKind::kInvalidArgument, "An owner or group has at most {} bytes", kLongestName);
  }
  if (request.has_owner()) inode.set_owner(request.owner());
  if (request.has_group()) inode.set_group(request.group());
  update(context, path, std::move(inode));
  return {};
}

proto::Empty set_times(WriteContext& context, const proto::SetTimesRequest& request) {
  Path path = resolve(context, request.path());
  check_access(context, path, kWrite);
  Inode inode = path.inode();
  if (request.modified_ms() >= 0) inode.set_modified_ms(request.modified_ms());
  if (request.accessed_ms() >= 0) inode.set_accessed_ms(request.accessed_ms());
  update(context, path, std::move(inode));
  return {};
}

proto::BoolReply set_replication(WriteContext& context,
                                 const proto::SetReplicationRequest& request) {
  check_replication(request.replication());
  Path path = resolve(context, request.path());
  check_access(context, path, kWrite);
  if (!path.is_file()) return answer(false);
  Inode file = path.inode();
  for (BlockRecord& block : blocks_in(context.view, file)) {
    block.set_replication(request.replication());
    save_block(context, block);
  }
  file.set_replication(request.replication());
  update(context, path, std::move(file));
  return answer(true);
}

void check_replication(uint32_t replication) {
  if (replication >= 1 && replication <= kMostReplication) return;
  fail(ErrorKind::kIo, "The replication must be from 1 to {}, not {}", kMostReplication,
       replication);
}

}  // namespace dassie::namenode::ops
