#include "common/error.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <system_error>

namespace dassie {
namespace {

struct JavaClass {
  ErrorKind kind;
  std::string_view name;
};

using enum ErrorKind;

// The first entry stands in for whatever is not listed.
constexpr auto kJavaClasses = std::to_array<JavaClass>({
    {kIo, "java.io.IOException"},
    {kNotFound, "java.io.FileNotFoundException"},
    {kAlreadyExists, "org.apache.hadoop.fs.FileAlreadyExistsException"},
    {kParentNotDirectory, "org.apache.hadoop.fs.ParentNotDirectoryException"},
    {kNotDirectory, "org.apache.hadoop.fs.PathIsNotDirectoryException"},
    {kNotEmpty, "org.apache.hadoop.fs.PathIsNotEmptyDirectoryException"},
    {kInvalidPath, "org.apache.hadoop.fs.InvalidPathException"},
    {kNameTooLong,
     "org.apache.hadoop.hdfs.protocol.FSLimitException$PathComponentTooLongException"},
    {kInvalidArgument, "org.apache.hadoop.HadoopIllegalArgumentException"},
    {kAccessDenied, "org.apache.hadoop.security.AccessControlException"},
    {kInvalidAcl, "org.apache.hadoop.hdfs.protocol.AclException"},
    {kNoSuchXattr, "org.apache.hadoop.hdfs.protocol.XAttrNotFoundException"},
    {kNoSnapshots, "org.apache.hadoop.hdfs.protocol.SnapshotException"},
    {kNameQuota, "org.apache.hadoop.hdfs.protocol.NSQuotaExceededException"},
    {kSpaceQuota, "org.apache.hadoop.hdfs.protocol.DSQuotaExceededException"},
    {kAlreadyBeingCreated, "org.apache.hadoop.hdfs.protocol.AlreadyBeingCreatedException"},
    {kRecoveryInProgress, "org.apache.hadoop.hdfs.protocol.RecoveryInProgressException"},
    {kLeaseExpired, "org.apache.hadoop.hdfs.server.namenode.LeaseExpiredException"},
    {kNotReplicatedYet, "org.apache.hadoop.hdfs.server.namenode.NotReplicatedYetException"},
    {kSafeMode, "org.apache.hadoop.hdfs.server.namenode.SafeModeException"},
    {kRetriable, "org.apache.hadoop.ipc.RetriableException"},
    {kReplicaNotFound, "org.apache.hadoop.hdfs.server.datanode.ReplicaNotFoundException"},
    {kChecksum, "org.apache.hadoop.fs.ChecksumException"},
    {kUnsupported, "java.lang.UnsupportedOperationException"},
    {kNoSuchMethod, "org.apache.hadoop.ipc.RpcNoSuchMethodException"},
    {kNoSuchProtocol, "org.apache.hadoop.ipc.RpcNoSuchProtocolException"},
});

ErrorKind kind_of_errno(int code) {
  switch (code) {
    case ENOENT:
      return kNotFound;
    case EEXIST:
      return kAlreadyExists;
    case ENOTDIR:
      return kParentNotDirectory;
    case ENOTEMPTY:
      return kNotEmpty;
    case EACCES:
    case EPERM:
      return kAccessDenied;
    default:
      return kIo;
  }
}

}  // namespace

Error system_error(int code, std::string_view action) {
  return {kind_of_errno(code),
          fmt::format("{}: {}", action, std::generic_category().message(code))};
}

ErrorKind kind_of(const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  return ours ? ours->kind() : kIo;
}

void ensure(bool holds, std::string_view invariant, std::source_location where) {
  if (holds) return;
  fmt::print(stderr, "broken invariant in {}: {}\n", where.function_name(), invariant);
  std::abort();
}

std::string_view java_class_of(ErrorKind kind) {
  const auto* found = std::ranges::find(kJavaClasses, kind, &JavaClass::kind);
  return (found == kJavaClasses.end() ? kJavaClasses.front() : *found).name;
}

ErrorKind kind_of_java_class(std::string_view name) {
  const auto* found = std::ranges::find(kJavaClasses, name, &JavaClass::name);
  return (found == kJavaClasses.end() ? kJavaClasses.front() : *found).kind;
}

}  // namespace dassie
