#pragma once

#include <string>
#include <string_view>

namespace dassie {

/// A path as a user types it. Hadoop's paths only look like URIs: nothing in them is escaped.
struct Uri {
  /// Empty if the text is a bare path.
  std::string_view scheme;
  std::string_view authority;
  /// All that precedes the path, such as "hdfs://localhost:9000".
  std::string_view prefix;
  std::string_view path;

  static Uri parse(std::string_view text);
};

enum class DotDot { kResolve, kKeep };

/// Drops empty names and ".", and perhaps resolves "..". A relative path of no names is ".".
std::string normalize(std::string_view path, DotDot dot_dot);

}  // namespace dassie
