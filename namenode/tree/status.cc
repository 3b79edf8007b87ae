#include "namenode/tree/status.h"

#include "common/mode_bits.h"

namespace dassie::namenode {

proto::FileStatus status_of(const Inode& inode, std::string_view name) {
  proto::FileStatus status;
  status.set_type(inode.is_directory() ? proto::FileStatus::DIRECTORY : proto::FileStatus::FILE);
  status.set_name(name.data(), name.size());
  status.set_length(inode.length());
  status.mutable_permission()->set_mode(inode.mode() | (inode.has_acl() ? kAclBit : 0));
  status.set_owner(inode.owner());
  status.set_group(inode.group());
  status.set_modified_ms(inode.modified_ms());
  status.set_accessed_ms(inode.accessed_ms());
  status.set_replication(inode.replication());
  status.set_block_size(inode.block_size());
  status.set_file_id(inode.id());
  status.set_child_count(static_cast<int32_t>(std::min<uint64_t>(inode.child_count(), INT32_MAX)));
  status.set_flags(inode.has_acl() ? proto::FileStatus::HAS_ACL : 0);
  return status;
}

}  // namespace dassie::namenode
