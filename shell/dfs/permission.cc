// -chmod, -chown, -chgrp, -getfacl and -setfacl.
#include <algorithm>

#include "client/mode.h"
#include "shell/dfs/commands.h"
#include "shell/dfs/output.h"

namespace dassie::dfs {
namespace {

void chmod(Invocation& call) {
  const std::string text = take_front(call.arguments());
  const auto change = ModeChange::parse(text);
  if (!change) fail(ErrorKind::kUsage, "'{}' is not a mode, such as 640 or u+x,go-w", text);
  call.walk_in_parallel(call.recursion_by("R"), [&](const Entry& entry) {
    const uint32_t mode = change->apply(entry.status.mode, entry.status.is_directory);
    if (mode != entry.status.mode) entry.path.fs().set_mode(entry.path.absolute(), mode);
  });
}

void change_owner(Invocation& call, const std::string& owner, const std::string& group) {
  const auto is_name_byte = [](unsigned char byte) {
    return byte != ':' && std::isspace(byte) == 0 && std::iscntrl(byte) == 0;
  };
  if ((owner + group).empty() || !std::ranges::all_of(owner + group, is_name_byte))
    fail(ErrorKind::kUsage, "a user or group needs a name, without spaces or colons");
  call.walk_in_parallel(call.recursion_by("R"), [&](const Entry& entry) {
    const std::string new_owner = owner == entry.status.owner ? "" : owner;
    const std::string new_group = group == entry.status.group ? "" : group;
    if (new_owner.empty() && new_group.empty()) return;
    entry.path.fs().set_owner(entry.path.absolute(), new_owner, new_group);
  });
}

void chown(Invocation& call) {
  const std::string names = take_front(call.arguments());
  const size_t colon = names.find(':');
  change_owner(call, names.substr(0, colon),
               colon == std::string::npos ? "" : names.substr(colon + 1));
}

void chgrp(Invocation& call) { change_owner(call, "", take_front(call.arguments())); }

/// What is left of an entry's access under its list's mask.
uint32_t effective_access(const AclEntry& entry, const std::vector<AclEntry>& acl) {
  const auto mask = std::ranges::find_if(acl, [&](const AclEntry& other) {
    return other.type == AclEntry::Type::kMask && other.is_default == entry.is_default;
  });
  const bool is_masked = !entry.name.empty() || entry.type == AclEntry::Type::kGroup;
  return is_masked && mask != acl.end() ? entry.access & mask->access : entry.access;
}

void getfacl(Invocation& call) {
  call.walk(call.recursion_by("R"), [](const Entry& entry) {
    const FileStatus& status = entry.status;
    const std::vector<AclEntry> acl = entry.path.fs().acl(entry.path.absolute());
    print("# file: {}\n# owner: {}\n# group: {}\n", shown(entry.path), printable(status.owner),
          printable(status.group));
    if ((status.mode & kStickyBit) != 0) print("# flags: --{}\n", mode_text(status.mode).back());
    for (const AclEntry& line : acl) {
      const uint32_t effective = effective_access(line, acl);
      print("{}{}\n", printable(acl_entry_text(line)),
            effective == line.access ? "" : "\t#effective:" + access_text(effective));
    }
    print("\n");
  });
}

void setfacl(Invocation& call) {
  std::vector<std::pair<std::string_view, AclChange>> changes{{"b", AclChange::kRemoveAll},
                                                              {"k", AclChange::kRemoveDefault},
                                                              {"m", AclChange::kMerge},
                                                              {"x", AclChange::kRemoveEntries},
                                                              {"-set", AclChange::kReplace}};
  std::erase_if(changes, [&](const auto& choice) { return !call.has(choice.first); });
  if (changes.size() != 1) fail(ErrorKind::kUsage, "give exactly one of -b, -k, -m, -x and --set");
  const AclChange change = changes.front().second;

  std::vector<AclEntry> entries;
  if (!call.has("b") && !call.has("k")) {
    entries = parse_acl(take_front(call.arguments()),
                        call.has("x") ? AclSyntax::kWithoutAccess : AclSyntax::kWithAccess);
    if (entries.empty() || call.arguments().empty())
      fail(ErrorKind::kUsage, "give a list of entries, and a path");
  }
  // In a tree, the default entries are meant for its directories.
  std::vector<AclEntry> for_files = entries;
  if (call.has("R")) std::erase_if(for_files, std::mem_fn(&AclEntry::is_default));
  call.walk_in_parallel(call.recursion_by("R"), [&](const Entry& entry) {
    const std::vector<AclEntry>& applied = entry.status.is_directory ? entries : for_files;
    if (applied.empty() && !entries.empty()) return;
    entry.path.fs().change_acl(entry.path.absolute(), change, applied);
  });
}

}  // namespace

Commands permission_commands() {
  return {
      {"chmod", "[-R] MODE PATH...",
       "Changes modes. MODE is octal, such as 640 or 1777, or clauses such as u+x,go-w.\n"
       "-R  in whole trees",
       "R ?", 2, kAnyNumber, chmod},
      {"chown", "[-R] [OWNER][:GROUP] PATH...",
       "Changes owners, which takes the superuser, and groups.\n"
       "-R  in whole trees",
       "R", 2, kAnyNumber, chown},
      {"chgrp", "[-R] GROUP PATH...",
       "Changes groups.\n"
       "-R  in whole trees",
       "R", 2, kAnyNumber, chgrp},
      {"getfacl", "[-R] PATH...",
       "Prints access control lists.\n"
       "-R  of whole trees",
       "R", 1, kAnyNumber, getfacl},
      {"setfacl", "[-R] -b|-k|-m ENTRIES|-x ENTRIES|--set ENTRIES PATH...",
       "Changes access control lists. ENTRIES is such as user:ada:r-x,default:group::r--.\n"
       "-b     removes all entries beyond the mode\n"
       "-k     removes the default entries\n"
       "-m     adds or changes entries\n"
       "-x     removes entries, which are given without their access\n"
       "--set  replaces the list\n"
       "-R     in whole trees",
       "R b k m x -set", 1, kAnyNumber, setfacl},
  };
}

}  // namespace dassie::dfs
