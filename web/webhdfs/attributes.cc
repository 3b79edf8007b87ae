// The operations on owners, modes, times, ACLs and extended attributes.
#include <boost/json/serialize.hpp>

#include "client/hdfs/convert.h"
#include "client/mode.h"
#include "client/xattr_value.h"
#include "web/webhdfs/call.h"

namespace dassie::web::webhdfs {
namespace {

void set_permission(const Call& call) {
  constexpr uint32_t kDefaultMode = 0755;
  call.visit.connect()->set_mode(call.path, call.mode("permission").value_or(kDefaultMode));
}

void set_owner(const Call& call) {
  const auto owner = call.url.find("owner");
  const auto group = call.url.find("group");
  if (!owner && !group) fail(ErrorKind::kUsage, "give the parameter owner, group or both");
  call.visit.connect()->set_owner(call.path, owner.value_or(""), group.value_or(""));
}

void set_times(const Call& call) {
  constexpr int64_t kUnchanged = -1;
  call.visit.connect()->set_times(call.path, call.url.number("modificationtime", kUnchanged),
                                  call.url.number("accesstime", kUnchanged));
}

void get_acl(const Call& call) {
  const auto status = call.visit.ask(kGetAclStatus, call.about<PathRequest>()).status();
  json::array entries;
  for (const proto::AclEntry& entry : status.entries())
    entries.emplace_back(only_utf8(acl_entry_text(hdfs::from_wire(entry))));
  call.answer("AclStatus", {{"entries", entries},
                            {"group", only_utf8(status.group())},
                            {"owner", only_utf8(status.owner())},
                            {"permission",
                             fmt::format("{:o}", status.permission().mode() & (kStickyBit | 0777))},
                            {"stickyBit", status.sticky()}});
}

template <AclChange kChange>
void change_acl(const Call& call) {
  std::vector<dassie::AclEntry> entries;
  if (kChange != AclChange::kRemoveAll && kChange != AclChange::kRemoveDefault) {
    entries = parse_acl(call.required("aclspec"), kChange == AclChange::kRemoveEntries
                                                      ? AclSyntax::kWithoutAccess
                                                      : AclSyntax::kWithAccess);
  }
  call.visit.connect()->change_acl(call.path, kChange, entries);
}

void get_xattrs(const Call& call) {
  const XattrEncoding encoding = xattr_encoding_named(call.url.find("encoding").value_or("text"));
  json::array found;
  for (const auto& [name, value] :
       call.visit.connect()->xattrs(call.path, call.url.find_all("xattr.name"))) {
    json::object attribute{{"name", only_utf8(name)}, {"value", nullptr}};
    if (!value.empty()) attribute["value"] = only_utf8(xattr_value_text(value, encoding));
    found.emplace_back(std::move(attribute));
  }
  call.answer("XAttrs", std::move(found));
}

void list_xattrs(const Call& call) {
  const XattrsReply reply = call.visit.ask(kListXattrs, call.about<PathRequest>());
  json::array names;
  for (const Xattr& attribute : reply.attributes())
    names.emplace_back(only_utf8(hdfs::full_name(attribute)));
  // JSON within a string, as Hadoop has it.
  call.answer("XAttrNames", json::string(json::serialize(names)));
}

void set_xattr(const Call& call) {
  auto request = call.about<XattrRequest>();
  *request.mutable_attribute() = hdfs::xattr_named(call.required("xattr.name"));
  if (const auto value = call.url.find("xattr.value"))
    request.mutable_attribute()->set_value(parse_xattr_value(*value));
  const auto flags = call.choices("flag", {"CREATE", "REPLACE"});
  request.set_flags((flags.empty() || flags.contains("CREATE") ? XattrRequest::CREATE : 0) |
                    (flags.empty() || flags.contains("REPLACE") ? XattrRequest::REPLACE : 0));
  call.visit.ask(kSetXattr, request);
}

void remove_xattr(const Call& call) {
  call.visit.connect()->remove_xattr(call.path, call.required("xattr.name"));
}

}  // namespace

Operations attribute_operations() {
  return {{"PUT", "SETPERMISSION", set_permission},
          {"PUT", "SETOWNER", set_owner},
          {"PUT", "SETTIMES", set_times},
          {"GET", "GETACLSTATUS", get_acl},
          {"PUT", "SETACL", change_acl<AclChange::kReplace>},
          {"PUT", "MODIFYACLENTRIES", change_acl<AclChange::kMerge>},
          {"PUT", "REMOVEACLENTRIES", change_acl<AclChange::kRemoveEntries>},
          {"PUT", "REMOVEDEFAULTACL", change_acl<AclChange::kRemoveDefault>},
          {"PUT", "REMOVEACL", change_acl<AclChange::kRemoveAll>},
          {"GET", "GETXATTRS", get_xattrs},
          {"GET", "LISTXATTRS", list_xattrs},
          {"PUT", "SETXATTR", set_xattr},
          {"PUT", "REMOVEXATTR", remove_xattr}};
}

}  // namespace dassie::web::webhdfs
