#pragma once

#include <stdexcept>
#include <string>

namespace dassie {

/// What went wrong. Most kinds stand for one of Hadoop's exception classes, and survive an RPC.
enum class ErrorKind {
  kIo,
  kNotFound,
  kAlreadyExists,
  kParentNotDirectory,
  kNotDirectory,
  kNotEmpty,
  kInvalidPath,
  kNameTooLong,
  kInvalidArgument,
  kAccessDenied,
  kInvalidAcl,
  kNoSuchXattr,
  kNoSnapshots,
  kNameQuota,
  kSpaceQuota,
  kAlreadyBeingCreated,
  kRecoveryInProgress,
  kLeaseExpired,
  kNotReplicatedYet,
  kSafeMode,
  kRetriable,
  kReplicaNotFound,
  kChecksum,
  kUnsupported,
  kNoSuchMethod,
  kNoSuchProtocol,
  kUnreachable,  ///< A connection could not be made, broke or timed out.
  kUsage,        ///< A command line makes no sense.
};

/// The one exception that Dassie throws. Its message says what failed, and on what.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace dassie
