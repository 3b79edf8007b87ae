// Hadoop's KeyFieldBasedComparator and KeyFieldBasedPartitioner, with options like those of
// sort(1).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dassie::streaming {

class KeyFields {
 public:
  /// `options` are such as "-k1,1 -k2.3,2nr". Throws if they are malformed.
  KeyFields(std::string_view options, std::string separator);

  uint32_t hash(std::string_view key) const;
  /// Appends bytes that sort as the key should, and that begin no other key's.
  void append_sort_key(std::string& out, std::string_view key) const;

 private:
  /// Counted from 1. As an end, field 0 is the key's end and character 0 the field's.
  struct Position {
    size_t field = 0;
    size_t character = 0;
  };

  struct Spec {
    Position start{1, 1};
    Position end;
    bool is_numeric = false;
    bool is_reversed = false;
  };

  static Spec parse_spec(std::string_view text);
  /// Where a field starts; nothing if the key has fewer.
  std::optional<size_t> field_start(std::string_view key, size_t field) const;
  std::optional<std::string_view> select(std::string_view key, const Spec& spec) const;

  std::string separator_;
  std::vector<Spec> specs_;
};

}  // namespace dassie::streaming
