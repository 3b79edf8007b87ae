#include "namenode/audit.h"

#include <fmt/format.h>

#include "common/error.h"
#include "common/log.h"
#include "common/text.h"

namespace dassie::namenode::audit {
namespace {

std::string field(std::string_view text) { return text.empty() ? "null" : escape_controls(text); }

}  // namespace

Subject subject_of(const proto::RenameRequest& request) {
  return {request.source(), request.target()};
}

Subject subject_of(const proto::ConcatRequest& request) {
  return {fmt::format("[{}]", fmt::join(request.sources(), ", ")), request.target()};
}

Subject subject_of(const proto::SetPermissionRequest& request) {
  return {.source = request.path(), .permission = fmt::format("{:o}", request.permission().mode())};
}

Subject subject_of(const proto::SetOwnerRequest& request) {
  return {.source = request.path(), .permission = request.owner() + ':' + request.group()};
}

Entry::Entry(const rpc::Peer& peer, std::string_view command, const Subject& subject)
    : fields_(fmt::format("\tugi={}\tip=/{}\tcmd={}\tsrc={}\tdst={}\tperm={}", field(peer.user),
                          peer.ip, command, field(subject.source), field(subject.target),
                          field(subject.permission))) {}

void Entry::log_change() const { log::audit("allowed=true" + fields_); }

void Entry::log_failure(const std::exception& failure) const {
  if (kind_of(failure) == ErrorKind::kAccessDenied) log::audit("allowed=false" + fields_);
}

}  // namespace dassie::namenode::audit
