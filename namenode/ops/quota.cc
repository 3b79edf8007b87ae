#include "common/rpc/protocols.h"
#include "namenode/ops/ops.h"
#include "namenode/tree/changes.h"
#include "namenode/tree/permissions.h"

namespace dassie::namenode::ops {
using client_protocol::kNoQuota;
using client_protocol::kUnchangedQuota;

proto::ContentSummaryReply get_content_summary(const ReadContext& context,
                                               const proto::PathRequest& request) {
  const Path path = resolve(context, request.path());
  check_may_list_tree(context, path);
  const Usage usage = usage_of(path.inode());
  proto::ContentSummaryReply reply;
  proto::ContentSummaryReply::Summary& summary = *reply.mutable_summary();
  summary.set_length(usage.length());
  summary.set_files(usage.files());
  summary.set_directories(usage.directories());
  summary.set_space(usage.space());
  summary.set_name_quota(path.inode().name_quota());
  summary.set_space_quota(path.inode().space_quota());
  return reply;
}

proto::QuotaUsageReply get_quota_usage(const ReadContext& context,
                                       const proto::PathRequest& request) {
  const auto summary = get_content_summary(context, request).summary();
  proto::QuotaUsageReply reply;
  proto::QuotaUsageReply::Usage& usage = *reply.mutable_usage();
  usage.set_names(summary.files() + summary.directories());
  usage.set_space(summary.space());
  usage.set_name_quota(summary.name_quota());
  usage.set_space_quota(summary.space_quota());
  return reply;
}

proto::Empty set_quota(WriteContext& context, const proto::SetQuotaRequest& request) {
  check_superuser(context);
  if (request.has_storage_type()) {
    fail(ErrorKind::kUnsupported, "Dassie has one storage type, and no quotas by type");
  }
  if (std::min(request.name_quota(), request.space_quota()) < kNoQuota) {
    fail(ErrorKind::kInvalidArgument, "A quota cannot be negative");
  }
  Path path = resolve(context, request.path());
  Inode directory = path.inode();
  if (!directory.is_directory())
    fail(ErrorKind::kNotDirectory, "{} is not a directory", path.text());
  if (request.name_quota() != kUnchangedQuota) directory.set_name_quota(request.name_quota());
  if (request.space_quota() != kUnchangedQuota) directory.set_space_quota(request.space_quota());
  update(context, path, std::move(directory));
  return {};
}

}  // namespace dassie::namenode::ops
