#include "namenode/ops/ops.h"
#include "namenode/tree/acl.h"
#include "namenode/tree/changes.h"
#include "namenode/tree/permissions.h"

namespace dassie::namenode::ops {
namespace {

using proto::AclEntry;

template <class Change>
proto::Empty change_acl(WriteContext& context, const std::string& text, const Change& change) {
  Path path = resolve(context, text);
  check_owner(context, path);
  Inode inode = path.inode();
  AclTable table = load_acl(context.view, inode);
  change(table);
  store_acl(context, inode, table);
  update(context, path, std::move(inode));
  return {};
}

proto::Empty apply(WriteContext& context, const proto::AclRequest& request, AclEdit edit) {
  return change_acl(context, request.path(), [&](AclTable& table) {
    table = edit_acl(std::move(table), edit, request.entries());
  });
}

}  // namespace

proto::AclStatusReply get_acl_status(const ReadContext& context,
                                     const proto::PathRequest& request) {
  const Path path = resolve(context, request.path());
  const Inode& inode = path.inode();
  proto::AclStatusReply reply;
  proto::AclStatusReply::Status& status = *reply.mutable_status();
  status.set_owner(inode.owner());
  status.set_group(inode.group());
  status.set_sticky((inode.mode() & kStickyBit) != 0);
  status.mutable_permission()->set_mode(inode.mode());
  if (inode.has_acl()) {
    *status.mutable_entries() = context.view.require<Acl>(keys::acl(inode.id())).entries();
  }
  return reply;
}

proto::Empty set_acl(WriteContext& context, const proto::AclRequest& request) {
  return apply(context, request, AclEdit::kReplace);
}

proto::Empty modify_acl_entries(WriteContext& context, const proto::AclRequest& request) {
  return apply(context, request, AclEdit::kMerge);
}

proto::Empty remove_acl_entries(WriteContext& context, const proto::AclRequest& request) {
  return apply(context, request, AclEdit::kRemove);
}

proto::Empty remove_default_acl(WriteContext& context, const proto::AclRequest& request) {
  return change_acl(context, request.path(), [](AclTable& table) {
    std::erase_if(table, [](const auto& entry) { return entry.first.scope == AclEntry::DEFAULT; });
  });
}

proto::Empty remove_acl(WriteContext& context, const proto::AclRequest& request) {
  return change_acl(context, request.path(), [](AclTable& table) {
    std::erase_if(table, [](const auto& entry) {
      const AclSubject& subject = entry.first;
      return subject.scope == AclEntry::DEFAULT || subject.type == AclEntry::MASK ||
             !subject.name.empty();
    });
  });
}

}  // namespace dassie::namenode::ops
