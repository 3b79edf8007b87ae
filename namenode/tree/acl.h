// Access control lists, by the rules of POSIX's draft as HDFS applies them.
#pragma once

#include <map>
#include <string>

#include "namenode/context.h"

namespace dassie::namenode {

/// Whom an entry is about. The order is the one in which entries are stored and shown.
struct AclSubject {
  proto::AclEntry::Scope scope;
  proto::AclEntry::Type type;
  std::string name;

  auto operator<=>(const AclSubject&) const = default;
};

/// A whole list, with the entries that the mode holds: subject -> access.
using AclTable = std::map<AclSubject, uint32_t>;

AclTable load_acl(const View& view, const Inode& inode);

/// Stores a list, and sets the inode's mode and flag to match. The caller stores the inode.
void store_acl(WriteContext& context, Inode& inode, const AclTable& table);

enum class AclEdit { kReplace, kMerge, kRemove };

/// Applies a client's entries, then fills in masks and required defaults. Throws kInvalidAcl.
AclTable edit_acl(AclTable table, AclEdit edit,
                  const google::protobuf::RepeatedPtrField<proto::AclEntry>& entries);

/// Gives a new inode its parent's default list, if there is one, limited by `unmasked_mode`.
void inherit_acl(WriteContext& context, const Inode& parent, Inode& child, uint32_t unmasked_mode);

}  // namespace dassie::namenode
