// The bits of a file's mode, beyond those for access.
#pragma once

#include <cstdint>

namespace dassie {

inline constexpr uint32_t kStickyBit = 01000;
/// All that HDFS keeps: it has no set-user or set-group bit.
inline constexpr uint32_t kModeBits = 01777;
/// On the wire, Hadoop 2 learns of an ACL from this bit; Hadoop 3 masks it out.
inline constexpr uint32_t kAclBit = 1 << 12;

}  // namespace dassie
