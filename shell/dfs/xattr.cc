// -getfattr and -setfattr.
#include "client/xattr_value.h"
#include "shell/dfs/commands.h"
#include "shell/dfs/output.h"

namespace dassie::dfs {
namespace {

void getfattr(Invocation& call) {
  const auto name = call.value("n");
  if (!name && !call.has("d")) fail(ErrorKind::kUsage, "give -n NAME or -d");
  const XattrEncoding encoding = xattr_encoding_named(call.value("e").value_or("text"));
  const auto names = name && !call.has("d") ? std::vector{*name} : std::vector<std::string>();
  call.walk(call.recursion_by("R"), [&](const Entry& entry) {
    print("# file: {}\n", shown(entry.path));
    for (const auto& [key, value] : entry.path.fs().xattrs(entry.path.absolute(), names))
      print("{}{}\n", printable(key),
            value.empty() ? "" : "=" + printable(xattr_value_text(value, encoding)));
  });
}

void setfattr(Invocation& call) {
  const auto added = call.value("n");
  const auto removed = call.value("x");
  if (added.has_value() == removed.has_value()) fail(ErrorKind::kUsage, "give -n NAME or -x NAME");
  const std::string value = parse_xattr_value(call.value("v").value_or(""));
  call.for_each_match([&](const Entry& entry) {
    if (added) entry.path.fs().set_xattr(entry.path.absolute(), *added, value);
    if (removed) entry.path.fs().remove_xattr(entry.path.absolute(), *removed);
  });
}

}  // namespace

Commands xattr_commands() {
  return {
      {"getfattr", "[-R] -n NAME|-d [-e text|hex|base64] PATH...",
       "Prints extended attributes.\n"
       "-n  the one of this name\n"
       "-d  all of them\n"
       "-e  how values are shown\n"
       "-R  of whole trees",
       "R n= d e=", 1, kAnyNumber, getfattr},
      {"setfattr", "-n NAME [-v VALUE]|-x NAME PATH...",
       "Sets or removes an extended attribute, such as user.colour.\n"
       "-v  text, or 0x and hexadecimal digits, or 0s and base64\n"
       "-x  removes it",
       "n= v= x=", 1, kAnyNumber, setfattr},
  };
}

}  // namespace dassie::dfs
