#pragma once

#include <dassie/config.h>

#include <filesystem>
#include <memory>
#include <string>

#include "common/net/listener.h"

namespace dassie::namenode {

/// Whether the namenode's folder holds a file system.
bool is_formatted(const std::filesystem::path& directory);

/// Creates an empty file system in a folder that holds none.
void format(const std::filesystem::path& directory, const Config& config);

/// These replace the store of a stopped namenode, and return where they have kept the old one, if
/// there was one. The first takes a backup; the second does nothing unless the log is damaged, and
/// then keeps the changes up to the damage.
std::optional<std::filesystem::path> restore(const std::filesystem::path& backup,
                                             const std::filesystem::path& directory);
std::optional<std::filesystem::path> repair(const std::filesystem::path& directory);

/// A running namenode. It serves from its construction until its process ends; all that it has
/// acknowledged is on disk, so there is nothing to shut down.
class Namenode {
 public:
  Namenode(const std::filesystem::path& directory, const Config& config, const std::string& secret,
           net::Listener listener);
  ~Namenode();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace dassie::namenode
