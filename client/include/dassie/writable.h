#pragma once

#include <string>

namespace dassie {

/// The classes of Hadoop's keys and values that a SequenceFile may hold.
enum class Writable { kNull, kText, kBytes, kInt, kLong, kDouble, kFloat, kBoolean, kVInt, kVLong };

struct WritableValue {
  Writable type;
  /// As in the file, but without the length that precedes text and bytes.
  std::string bytes;
};

}  // namespace dassie
