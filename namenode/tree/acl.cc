#include "namenode/tree/acl.h"

#include <algorithm>
#include <set>

#include "namenode/tree/permissions.h"

namespace dassie::namenode {
namespace {

using proto::AclEntry;
using Scope = AclEntry::Scope;

constexpr ptrdiff_t kMostEntriesInScope = 32;
constexpr auto kRequiredTypes = {AclEntry::USER, AclEntry::GROUP, AclEntry::OTHER};

ptrdiff_t count_in(const AclTable& table, Scope scope) {
  return std::ranges::count(table, scope, [](const auto& entry) { return entry.first.scope; });
}

/// The three entries that a mode's digits stand for, each with its digit's position.
std::array<std::pair<AclSubject, int>, 3> subjects_of_mode(bool has_mask) {
  return {{{{AclEntry::ACCESS, AclEntry::USER}, 6},
           {{AclEntry::ACCESS, has_mask ? AclEntry::MASK : AclEntry::GROUP}, 3},
           {{AclEntry::ACCESS, AclEntry::OTHER}, 0}}};
}

bool has_mask(const AclTable& table) { return table.contains({AclEntry::ACCESS, AclEntry::MASK}); }

AclTable table_of(const google::protobuf::RepeatedPtrField<AclEntry>& entries) {
  AclTable table;
  for (const AclEntry& entry : entries) {
    table[{entry.scope(), entry.type(), entry.name()}] = entry.access() & kAllAccess;
  }
  return table;
}

/// A mask that the client did not give is the union of what it limits.
void settle_mask(AclTable& table, Scope scope, bool mask_was_named) {
  uint32_t limited = 0;
  bool needed = false;
  for (const auto& [subject, access] : table) {
    if (subject.scope != scope) continue;
    if (subject.type == AclEntry::GROUP || !subject.name.empty()) limited |= access;
    needed = needed || !subject.name.empty();
  }
  const AclSubject mask{scope, AclEntry::MASK};
  if (!mask_was_named) {
    if (needed || table.contains(mask)) table[mask] = limited;
  } else if (needed && !table.contains(mask)) {
    fail(ErrorKind::kInvalidAcl, "Invalid ACL: the mask is required and cannot be deleted");
  }
}

void copy_required_defaults(AclTable& table) {
  if (count_in(table, AclEntry::DEFAULT) == 0) return;
  for (const auto type : kRequiredTypes) {
    const auto access = table.find({AclEntry::ACCESS, type});
    if (access != table.end()) table.try_emplace({AclEntry::DEFAULT, type}, access->second);
  }
}

void validate(const AclTable& table) {
  for (const auto& [subject, access] : table) {
    if (!subject.name.empty() &&
        (subject.type == AclEntry::MASK || subject.type == AclEntry::OTHER)) {
      fail(ErrorKind::kInvalidAcl, "Invalid ACL: a mask or other entry must not have a name");
    }
  }
  for (const auto type : kRequiredTypes) {
    if (!table.contains({AclEntry::ACCESS, type})) {
      fail(ErrorKind::kInvalidAcl, "Invalid ACL: the user, group and other entries are required");
    }
  }
  if (std::max(count_in(table, AclEntry::ACCESS), count_in(table, AclEntry::DEFAULT)) >
      kMostEntriesInScope) {
    fail(ErrorKind::kInvalidAcl, "Invalid ACL: it has more than {} entries", kMostEntriesInScope);
  }
}

}  // namespace

AclTable load_acl(const View& view, const Inode& inode) {
  AclTable table;
  if (inode.has_acl()) table = table_of(view.require<Acl>(keys::acl(inode.id())).entries());
  // The owning group's entry is stored exactly when a mask has taken its place in the mode.
  for (const auto& [subject, shift] :
       subjects_of_mode(table.contains({AclEntry::ACCESS, AclEntry::GROUP}))) {
    table[subject] = (inode.mode() >> shift) & kAllAccess;
  }
  return table;
}

void store_acl(WriteContext& context, Inode& inode, const AclTable& table) {
  if (!inode.is_directory() && count_in(table, AclEntry::DEFAULT) > 0) {
    fail(ErrorKind::kInvalidAcl, "Invalid ACL: only directories may have a default ACL");
  }
  AclTable rest = table;
  uint32_t mode = inode.mode() & kStickyBit;
  for (const auto& [subject, shift] : subjects_of_mode(has_mask(table))) {
    mode |= rest.at(subject) << shift;
    rest.erase(subject);
  }
  inode.set_mode(mode);

  Acl acl;
  for (const auto& [subject, access] : rest) {
    AclEntry& entry = *acl.add_entries();
    entry.set_scope(subject.scope);
    entry.set_type(subject.type);
    entry.set_access(access);
    if (!subject.name.empty()) entry.set_name(subject.name);
  }
  if (!rest.empty()) {
    context.changes.put(keys::acl(inode.id()), acl);
  } else if (inode.has_acl()) {
    context.changes.erase(keys::acl(inode.id()));
  }
  inode.set_has_acl(!rest.empty());
}

AclTable edit_acl(AclTable table, AclEdit edit,
                  const google::protobuf::RepeatedPtrField<AclEntry>& entries) {
  AclTable given = table_of(entries);
  if (edit != AclEdit::kRemove && std::ssize(given) < entries.size()) {
    fail(ErrorKind::kInvalidAcl, "Invalid ACL: two entries have the same scope, type and name");
  }
  if (edit == AclEdit::kRemove) {
    std::erase_if(given, [&](const auto& entry) { return !table.contains(entry.first); });
  }
  std::erase_if(table, [&](const auto& entry) {
    return edit == AclEdit::kReplace ? count_in(given, entry.first.scope) > 0
                                     : given.contains(entry.first);
  });
  if (edit != AclEdit::kRemove) table.insert(given.begin(), given.end());

  // A mask alone does not make a default ACL.
  if (count_in(table, AclEntry::DEFAULT) == 1) table.erase({AclEntry::DEFAULT, AclEntry::MASK});
  copy_required_defaults(table);
  for (const Scope scope : {AclEntry::ACCESS, AclEntry::DEFAULT}) {
    if (count_in(given, scope) > 0 && count_in(table, scope) > 0)
      settle_mask(table, scope, given.contains({scope, AclEntry::MASK}));
  }
  validate(table);
  return table;
}

void inherit_acl(WriteContext& context, const Inode& parent, Inode& child, uint32_t unmasked_mode) {
  if (!parent.has_acl()) return;
  AclTable table;
  for (const auto& [subject, access] : load_acl(context.view, parent)) {
    if (subject.scope != AclEntry::DEFAULT) continue;
    table[{AclEntry::ACCESS, subject.type, subject.name}] = access;
    if (child.is_directory()) table[subject] = access;
  }
  if (table.empty()) return;
  for (const auto& [subject, shift] : subjects_of_mode(has_mask(table))) {
    table.at(subject) &= unmasked_mode >> shift;
  }
  child.set_mode(unmasked_mode & kStickyBit);
  store_acl(context, child, table);
}

}  // namespace dassie::namenode
