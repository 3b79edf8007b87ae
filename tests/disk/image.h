// A file system as a list of changes, and what a power cut may leave of it.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace dassie::test {

/// Counts from 1, which is the root. Zero stands for none.
using Inode = uint64_t;

struct Create {
  Inode inode;
  mode_t mode;
};
struct Write {
  Inode inode;
  uint64_t offset;
  std::string bytes;
};
struct Resize {
  Inode inode;
  uint64_t size;
};
/// Sets or removes names, all or none of them.
struct Relink {
  struct Name {
    Inode directory;
    std::string name;
    Inode target;
  };
  std::vector<Name> names;
};
/// Makes a file's content durable, or a directory's names, and nothing else.
struct Sync {
  Inode inode;
};
using Change = std::variant<Create, Write, Resize, Relink, Sync>;

class Image {
 public:
  struct Node {
    mode_t mode = S_IFDIR | 0700;
    std::string bytes;
    std::map<std::string, Inode> entries;
  };

  /// What is left after these changes and a power cut. Without a seed, all that was not synced is
  /// forgotten. With one, each such name and sector is kept or lost at random, in no order.
  static Image after_power_cut(std::span<const Change> changes, std::optional<uint64_t> seed);

  void apply(const Change& change);
  const Node& at(Inode inode) const { return nodes_.at(inode); }
  Inode unused_inode() const { return nodes_.rbegin()->first + 1; }
  /// Visits all that can be reached from the root, each directory before its entries.
  void walk(const std::function<void(const std::filesystem::path&, Inode)>& visit,
            const std::filesystem::path& path = {}, Inode inode = 1) const;
  void write_to(const std::filesystem::path& directory) const;

 private:
  std::map<Inode, Node> nodes_{{1, {}}};
};

}  // namespace dassie::test
