#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dassie::web {

/// What follows the host in a URL, decoded once. A plus sign is a space in the query only.
struct Url {
  struct Parameter {
    std::string name;
    std::string value;
  };

  std::string path;
  std::vector<Parameter> query;

  /// Throws kUsage.
  static Url parse(std::string_view target);
  std::string to_string() const;

  /// As in Hadoop, names are of any case, and an empty value counts as absent.
  std::vector<std::string> find_all(std::string_view name) const;
  std::optional<std::string> find(std::string_view name) const;
  /// Throws kUsage if it is not a number within the bounds.
  std::optional<int64_t> number(std::string_view name, int64_t least,
                                int64_t most = INT64_MAX) const;
};

}  // namespace dassie::web
