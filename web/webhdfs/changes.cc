// The operations that change names and layouts.
#include "common/text.h"
#include "web/webhdfs/call.h"

namespace dassie::web::webhdfs {
namespace {

constexpr uint32_t kDirectoryMode = 0755;

std::string absolute(std::string_view name, std::string_view path) {
  if (!path.starts_with('/'))
    fail(ErrorKind::kUsage, "the parameter {} has '{}', which is not an absolute path", name, path);
  return std::string(path);
}

void make_directory(const Call& call) {
  const NewMode mode(call, kDirectoryMode);
  call.visit.connect(mode.umask)->make_directory(call.path, Parents::kCreate, mode.unmasked);
  call.answer("boolean", true);
}

void rename(const Call& call) {
  RenameRequest request;
  request.set_source(call.path);
  request.set_target(absolute("destination", call.required("destination")));
  const auto options = call.choices("renameoptions", {"NONE", "OVERWRITE", "TO_TRASH"});
  if (options.empty()) {
    call.answer("boolean", call.visit.ask(kRename, request).result());
    return;
  }
  request.set_overwrite(options.contains("OVERWRITE"));
  request.set_to_trash(options.contains("TO_TRASH"));
  call.visit.ask(kRename2, request);
}

void remove(const Call& call) {
  const Recursion recursion =
      call.flag("recursive", false) ? Recursion::kWholeTree : Recursion::kNone;
  call.answer("boolean", call.visit.connect()->remove(call.path, recursion));
}

void concat(const Call& call) {
  const std::string list = call.required("sources");
  std::vector<std::string> sources;
  for (const std::string_view source : split(list, ','))
    sources.push_back(absolute("sources", source));
  call.visit.connect()->concat(call.path, sources);
}

void truncate(const Call& call) {
  call.required("newlength");
  call.answer("boolean",
              call.visit.connect()->truncate(call.path, *call.url.number("newlength", 0)));
}

void set_replication(const Call& call) {
  const auto count = call.url.number("replication", 1, INT16_MAX);
  auto request = call.about<SetReplicationRequest>();
  request.set_replication(count ? *count
                                : call.visit.ask(kGetServerDefaults, {}).defaults().replication());
  call.answer("boolean", call.visit.ask(kSetReplication, request).result());
}

void set_quota(const Call& call) {
  auto request = call.about<SetQuotaRequest>();
  request.set_name_quota(call.url.number("namespacequota", kNoQuota).value_or(kUnchangedQuota));
  request.set_space_quota(call.url.number("storagespacequota", kNoQuota).value_or(kUnchangedQuota));
  call.visit.ask(kSetQuota, request);
}

}  // namespace

Operations change_operations() {
  return {{"PUT", "MKDIRS", make_directory}, {"PUT", "RENAME", rename},
          {"DELETE", "DELETE", remove},      {"POST", "CONCAT", concat},
          {"POST", "TRUNCATE", truncate},    {"PUT", "SETREPLICATION", set_replication},
          {"PUT", "SETQUOTA", set_quota}};
}

}  // namespace dassie::web::webhdfs
