// The replicas' files on a test cluster's disks, and what the cluster says of them.
#pragma once

#include <fcntl.h>
#include <fmt/core.h>

#include "tests/cluster/test_cluster.h"

namespace dassie::test {

/// The files of the large replicas in a data directory. A running datanode may change them
/// meanwhile.
inline std::vector<std::filesystem::path> replicas_in(const std::filesystem::path& directory) {
  std::vector<std::filesystem::path> found;
  for (const std::filesystem::path& path :
       std::filesystem::recursive_directory_iterator(directory / "blocks")) {
    if (path.filename().string().starts_with("blk_") && !path.has_extension())
      found.push_back(path);
  }
  return found;
}

inline std::vector<std::filesystem::path> replicas_on(const TestCluster& cluster, int datanode) {
  return replicas_in(cluster.directory_of(fmt::format("datanode-{}", datanode)));
}

inline void flip_byte(const std::filesystem::path& path, uint64_t offset) {
  const char flipped = static_cast<char>(~read_file(path).at(offset));
  File::open(path, O_WRONLY).write_at(offset, {&flipped, 1});
}

/// Whether `dassie fsck` finds every block readable, and with just the replicas that it should
/// have.
inline bool is_clean(const Sandbox& cluster) {
  const Outcome report =
      cluster.run("dassie fsck / | grep -cE '^ (Over|Under|Mis|Corrupt).* blocks: +0$'");
  return report.status == 0 && report.out == "5\n";
}

}  // namespace dassie::test
