// The operations about the whole cluster. About features that Dassie does not have, it answers as a
// cluster does on which nobody uses them.
#include "web/webhdfs/call.h"

namespace dassie::web::webhdfs {
namespace {

constexpr int kHotPolicyId = 7;

void get_space(const Call& call) {
  const SpaceReply space = call.visit.ask(kGetFsStats, {});
  call.answer(
      "FsStatus",
      {{"capacity", space.capacity()}, {"remaining", space.remaining()}, {"used", space.used()}});
}

void get_defaults(const Call& call) {
  const auto defaults = call.visit.ask(kGetServerDefaults, {}).defaults();
  call.answer("FsServerDefaults", {{"blockSize", defaults.block_size()},
                                   {"bytesPerChecksum", defaults.chunk_bytes()},
                                   {"checksumType", defaults.checksum_type()},
                                   {"defaultStoragePolicyId", kHotPolicyId},
                                   {"encryptDataTransfer", false},
                                   {"fileBufferSize", defaults.buffer_bytes()},
                                   {"keyProviderUri", ""},
                                   {"replication", defaults.replication()},
                                   {"trashInterval", defaults.trash_minutes()},
                                   {"writePacketSize", defaults.packet_bytes()}});
}

json::value hot_policy() {
  return {{"copyOnCreateFile", false},
          {"creationFallbacks", json::array()},
          {"id", kHotPolicyId},
          {"name", "HOT"},
          {"replicationFallbacks", json::array(1, "ARCHIVE")},
          {"storageTypes", json::array(1, "DISK")}};
}

void get_storage_policy(const Call& call) {
  call.visit.status_of(call.path);
  call.answer("BlockStoragePolicy", hot_policy());
}

void list_storage_policies(const Call& call) {
  json::object policies;
  policies["BlockStoragePolicy"] = json::array(1, hot_policy());
  call.answer("BlockStoragePolicies", std::move(policies));
}

void get_erasure_coding(const Call& call) {
  call.visit.status_of(call.path);
  call.visit.exchange.answer_with({.content_type = kJson}, "null");
}

void get_token(const Call& call) { call.answer("Token", nullptr); }
void list_snapshottable(const Call& call) { call.answer("SnapshottableDirectoryList", nullptr); }

/// The namenode has the same refusal for all calls about snapshots.
void refuse_snapshot(const Call& call) {
  call.visit.ask(Method<PathRequest, Empty>{"allowSnapshot"}, call.about<PathRequest>());
}

}  // namespace

Operations cluster_operations() {
  return {{"GET", "GETSTATUS", get_space},
          {"GET", "GETSERVERDEFAULTS", get_defaults},
          {"GET", "GETSTORAGEPOLICY", get_storage_policy},
          {"GET", "GETALLSTORAGEPOLICY", list_storage_policies},
          {"GET", "GETECPOLICY", get_erasure_coding},
          {"GET", "GETDELEGATIONTOKEN", get_token},
          {"GET", "GETSNAPSHOTTABLEDIRECTORYLIST", list_snapshottable},
          {"GET", "GETSNAPSHOTLIST", refuse_snapshot},
          {"PUT", "ALLOWSNAPSHOT", refuse_snapshot},
          {"PUT", "CREATESNAPSHOT", refuse_snapshot},
          {"PUT", "RENAMESNAPSHOT", refuse_snapshot},
          {"DELETE", "DELETESNAPSHOT", refuse_snapshot}};
}

}  // namespace dassie::web::webhdfs
