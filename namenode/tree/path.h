#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "namenode/context.h"

namespace dassie::namenode {

inline constexpr size_t kLongestName = 255;
inline constexpr size_t kLongestPath = 8000;
inline constexpr size_t kDeepestPath = 1000;
/// In the root, it leads to other spellings of paths.
inline constexpr std::string_view kReservedName = ".reserved";

struct Entry {
  std::string key;
  Inode inode;
};

/// A path, looked up as far as it exists.
class Path {
 public:
  /// Throws kInvalidPath if the text is not a valid absolute path. Checks no permission.
  Path(const View& view, std::string_view text);

  /// The path of an inode, unless it or a directory above it has been deleted.
  static std::optional<Path> of_inode(const View& view, InodeId id);

  const std::vector<std::string>& names() const { return names_; }
  /// The entries that exist, starting with the root: entry N is reached by the first N names.
  const std::vector<Entry>& entries() const { return entries_; }

  bool is_root() const { return names_.empty(); }
  bool exists() const { return entries_.size() > names_.size(); }
  bool is_directory() const { return exists() && inode().is_directory(); }
  bool is_file() const { return exists() && !inode().is_directory(); }
  bool parent_exists() const { return !is_root() && entries_.size() >= names_.size(); }
  /// Whether a name follows that of a file.
  bool runs_through_file() const { return !exists() && !entries_.back().inode.is_directory(); }
  /// Whether `other` is this path or below it.
  bool contains(const Path& other) const;

  /// These throw kNotFound, as Hadoop's clients expect of a directory where a file should be too.
  const Inode& inode() const;
  const Inode& file() const;

  /// The text of the first `depth` names; by default, of all.
  std::string text(size_t depth = SIZE_MAX) const;

  /// For tree/changes.cc, which keeps the path in step with the store.
  std::vector<Entry>& mutable_entries() { return entries_; }

 private:
  Path() = default;

  std::vector<std::string> names_;
  std::vector<Entry> entries_;
};

}  // namespace dassie::namenode
