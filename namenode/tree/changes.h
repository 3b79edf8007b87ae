// The only code that adds, changes and removes entries. It keeps each directory's totals right,
// and enforces quotas and the limits on names.
#pragma once

#include "namenode/tree/path.h"

namespace dassie::namenode {

/// What an inode and everything below it count for.
Usage usage_of(const Inode& inode);

/// The mode that a client asks for: with its umask applied, and without, for default ACLs.
struct RequestedMode {
  uint32_t masked;
  uint32_t unmasked;

  template <class Request>
  static RequestedMode of(const Request& request) {
    return {request.masked().mode(),
            (request.has_unmasked() ? request.unmasked() : request.masked()).mode()};
  }
};

/// Creates the first missing name of the path, for the caller. `inode` gives its type and any
/// fields of that type.
void create_next(WriteContext& context, Path& path, Inode inode, RequestedMode mode);

/// Creates the missing directories above the path, which their owner can write and enter. By
/// default they take after the nearest one that exists.
void create_parents(WriteContext& context, Path& path, std::optional<RequestedMode> requested = {});

/// Throws kNotFound unless the path's parent exists.
void require_parent(const Path& path);

enum class Quotas { kEnforce, kIgnore };

/// Replaces the inode at the path.
void update(WriteContext& context, Path& path, Inode inode, Quotas quotas = Quotas::kEnforce);

/// Takes the path's entry out of the tree. The caller frees the inode that is returned.
Inode detach(WriteContext& context, Path& path);

/// Moves an entry to a path whose parent exists, and which itself does not. Quotas apply to what
/// the entry counts for beyond the one that it has `replaced`.
void move(WriteContext& context, Path& source, Path& target, const Usage& replaced = {});

}  // namespace dassie::namenode
