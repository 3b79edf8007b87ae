#include "namenode/blocks/locate.h"
#include "namenode/ops/ops.h"
#include "namenode/tree/permissions.h"
#include "namenode/tree/status.h"

namespace dassie::namenode::ops {
namespace {

constexpr int kEntriesPerPage = 1000;
/// Bounds a page that carries locations, unless its first file alone has more.
constexpr int kBlocksPerPage = 10'000;

/// To the superuser, a path below a file is merely absent.
Path resolve_for_status(const ReadContext& context, const std::string& text) {
  return is_superuser(context) ? Path(context.view, text) : resolve(context, text);
}

}  // namespace

proto::StatusReply get_file_info(const ReadContext& context, const proto::PathRequest& request) {
  const Path path = resolve_for_status(context, request.path());
  proto::StatusReply reply;
  if (path.exists()) *reply.mutable_status() = status_of(path.inode());
  return reply;
}

proto::StatusReply get_located_file_info(const ReadContext& context,
                                         const proto::PathRequest& request) {
  const Path path = resolve_for_status(context, request.path());
  proto::StatusReply reply;
  if (path.exists()) *reply.mutable_status() = status_of(path.inode());
  if (path.is_file()) {
    const bool may_read = has_access(context, path.inode(), kRead);
    *reply.mutable_status()->mutable_locations() =
        locate_range(context, path.inode(), 0, UINT64_MAX,
                     may_read ? std::optional(transfer::BlockAccess::kRead) : std::nullopt);
  }
  return reply;
}

proto::ListingReply get_listing(const ReadContext& context, const proto::ListingRequest& request) {
  const Path path = resolve(context, request.path());
  proto::ListingReply reply;
  if (!path.exists()) return reply;

  proto::ListingReply::Page& page = *reply.mutable_page();
  page.set_remaining(0);
  int blocks = 0;
  const auto add = [&](const Inode& inode, std::string_view name) {
    proto::FileStatus& status = *page.add_entries() = status_of(inode, name);
    if (!request.with_locations() || inode.is_directory()) return;
    // Listing a file is no permission to read it, so these carry no tokens.
    *status.mutable_locations() = locate_range(context, inode, 0, UINT64_MAX, std::nullopt);
    blocks += status.locations().blocks_size();
  };
  if (path.is_file()) {
    add(path.inode(), "");
    return reply;
  }

  check_access(context, path, kRead | kExecute);
  kv::Range range = keys::all(keys::Kind::kEntry, path.inode().id());
  range.first = keys::after(keys::entry(path.inode().id(), request.start_after()));
  context.view.scan(range, [&](std::string_view key, std::string_view value) {
    if (page.entries_size() == kEntriesPerPage || blocks >= kBlocksPerPage) {
      page.set_remaining(1);  // Clients only ask whether any remain, and counting would be slow.
      return false;
    }
    add(decode<Inode>(value), keys::name_in_entry(key));
    return true;
  });
  return reply;
}

proto::LengthReply get_block_size(const ReadContext& context, const proto::PathRequest& request) {
  proto::LengthReply reply;
  reply.set_length(resolve(context, request.path()).file().block_size());
  return reply;
}

proto::BoolReply is_file_closed(const ReadContext& context, const proto::PathRequest& request) {
  return answer(!resolve(context, request.path()).file().has_writer());
}

proto::Empty check_path_access(const ReadContext& context,
                               const proto::CheckAccessRequest& request) {
  const Path path = resolve(context, request.path());
  path.inode();
  check_access(context, path, request.access() & kAllAccess);
  return {};
}

}  // namespace dassie::namenode::ops
