#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"
#include "common/kv/database.h"

namespace dassie::namenode {

template <class Record>
Record decode(std::string_view value) {
  Record record;
  if (!record.ParseFromArray(value.data(), static_cast<int>(value.size()))) {
    fail(ErrorKind::kIo, "the namenode's store holds a damaged {}", record.GetTypeName());
  }
  return record;
}

/// A consistent state of the store.
class View {
 public:
  virtual ~View() = default;

  virtual std::optional<std::string> get(std::string_view key) const = 0;
  /// The visitor must not change this view.
  virtual void scan(const kv::Range& range, const kv::Visitor& visit) const = 0;

  /// As get(), for a key that many calls read, such as a directory's on the way to a file.
  virtual std::optional<std::string> get_hot(std::string_view key) const = 0;

  bool contains(std::string_view key) const { return get(key).has_value(); }

  template <class Record>
  std::optional<Record> find(std::string_view key) const {
    const auto value = get(key);
    if (!value) return std::nullopt;
    return decode<Record>(*value);
  }

  /// For a record that another one promises.
  template <class Record>
  Record require(std::string_view key) const {
    auto record = find<Record>(key);
    if (!record) fail(ErrorKind::kIo, "the namenode's store lacks a {}", Record().GetTypeName());
    return *std::move(record);
  }

  /// Copies of the first `limit` rows of a range.
  std::vector<std::pair<std::string, std::string>> rows(const kv::Range& range,
                                                        size_t limit) const {
    std::vector<std::pair<std::string, std::string>> found;
    scan(range, [&](std::string_view key, std::string_view value) {
      found.emplace_back(key, value);
      return found.size() < limit;
    });
    return found;
  }
};

}  // namespace dassie::namenode
