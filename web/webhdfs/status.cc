// The operations that describe paths.
#include <boost/json/serialize.hpp>

#include "client/hdfs/convert.h"
#include "client/mode.h"
#include "web/webhdfs/call.h"

namespace dassie::web::webhdfs {
namespace {

json::object to_json(const proto::FileStatus& wire) {
  const auto status = hdfs::from_wire(wire);
  json::object object{{"accessTime", status.accessed_ms},
                      {"blockSize", status.block_size},
                      {"childrenNum", wire.child_count()},
                      {"fileId", status.id},
                      {"group", only_utf8(status.group)},
                      {"length", status.length},
                      {"modificationTime", status.modified_ms},
                      {"owner", only_utf8(status.owner)},
                      {"pathSuffix", status.name},
                      {"permission", fmt::format("{:o}", status.mode)},
                      {"replication", status.replication},
                      {"storagePolicy", 0},
                      {"type", status.is_directory ? "DIRECTORY" : "FILE"}};
  if (status.has_acl) object["aclBit"] = true;
  return object;
}

void get_status(const Call& call) {
  call.answer("FileStatus", to_json(call.visit.status_of(call.path)));
}

/// A page at a time, so that memory does not grow with the directory.
void list(const Call& call) {
  Sink& sink = call.visit.exchange.answer({.content_type = kJson}, std::nullopt);
  std::string text = R"({"FileStatuses":{"FileStatus":[)";
  std::string_view separator = "\n";
  for (std::string after;;) {
    const ListingReply::Page page = call.visit.list(call.path, after);
    for (const proto::FileStatus& entry : page.entries())
      text.append(std::exchange(separator, ",\n")).append(json::serialize(to_json(entry)));
    if (page.remaining() == 0 || page.entries().empty()) break;
    after = page.entries().rbegin()->name();
    sink.write(std::exchange(text, {}));
  }
  sink.write(text + "\n]}}\n");
  sink.close();
}

void list_batch(const Call& call) {
  const auto page = call.visit.list(call.path, call.url.find("startafter").value_or(""));
  json::array entries;
  for (const proto::FileStatus& entry : page.entries()) entries.emplace_back(to_json(entry));
  json::object listing;
  listing["partialListing"].emplace_object()["FileStatuses"].emplace_object()["FileStatus"] =
      std::move(entries);
  listing["remainingEntries"] = page.remaining();
  call.answer("DirectoryListing", std::move(listing));
}

void summarize(const Call& call) {
  const auto summary = call.visit.ask(kGetContentSummary, call.about<PathRequest>()).summary();
  call.answer("ContentSummary", {{"directoryCount", summary.directories()},
                                 {"ecPolicy", ""},
                                 {"fileCount", summary.files()},
                                 {"length", summary.length()},
                                 {"quota", summary.name_quota()},
                                 {"snapshotDirectoryCount", 0},
                                 {"snapshotFileCount", 0},
                                 {"snapshotLength", 0},
                                 {"snapshotSpaceConsumed", 0},
                                 {"spaceConsumed", summary.space()},
                                 {"spaceQuota", summary.space_quota()},
                                 {"typeQuota", json::object()}});
}

void get_quota_usage(const Call& call) {
  const auto usage = call.visit.ask(kGetQuotaUsage, call.about<PathRequest>()).usage();
  call.answer("QuotaUsage", {{"fileAndDirectoryCount", usage.names()},
                             {"quota", usage.name_quota()},
                             {"spaceConsumed", usage.space()},
                             {"spaceQuota", usage.space_quota()},
                             {"typeQuota", json::object()}});
}

void check_access(const Call& call) {
  const std::string text = call.required("fsaction");
  for (uint32_t access = 0; access <= (kMayRead | kMayWrite | kMayExecute); ++access) {
    if (access_text(access) != text) continue;
    auto request = call.about<CheckAccessRequest>();
    request.set_access(access);
    call.visit.ask(kCheckAccess, request);
    return;
  }
  fail(ErrorKind::kUsage, "the parameter fsaction is '{}', and must be such as r-x", text);
}

std::string home_of(const Call& call) {
  return only_utf8(call.visit.connect()->working_directory());
}

std::string trash_of(const Call& call) { return home_of(call) + "/.Trash"; }

void get_home(const Call& call) { call.answer("Path", json::string(home_of(call))); }
void get_trash(const Call& call) { call.answer("Path", json::string(trash_of(call))); }

void list_trashes(const Call& call) {
  const auto fs = call.visit.connect();
  json::array found;
  const auto look_for = [&](const std::string& trash) {
    const StatusReply reply = call.visit.ask(kGetFileInfo, hdfs::path_request(trash));
    if (!reply.has_status()) return;
    json::object status = to_json(reply.status());
    status["path"] = trash;
    found.emplace_back(std::move(status));
  };
  if (call.flag("allusers", false)) {
    fs->list("/user", Locations::kOmit, [&](const dassie::FileStatus& home) {
      if (home.is_directory) look_for("/user/" + home.name + "/.Trash");
    });
  } else {
    look_for(trash_of(call));
  }
  call.answer("Paths", found.empty() ? json::value() : json::value(std::move(found)));
}

}  // namespace

Operations status_operations() {
  return {{"GET", "GETFILESTATUS", get_status},
          {"GET", "GETFILELINKSTATUS", get_status},
          {"GET", "LISTSTATUS", list},
          {"GET", "LISTSTATUS_BATCH", list_batch},
          {"GET", "GETCONTENTSUMMARY", summarize},
          {"GET", "GETQUOTAUSAGE", get_quota_usage},
          {"GET", "CHECKACCESS", check_access},
          {"GET", "GETHOMEDIRECTORY", get_home},
          {"GET", "GETTRASHROOT", get_trash},
          {"GET", "GETTRASHROOTS", list_trashes}};
}

}  // namespace dassie::web::webhdfs
