// usage: populate HOME FILES
//
// Gives a stopped cluster of one datanode the files /tree/A/B/file-C, of one byte each. It writes
// both stores with the servers' own code, in a tenth of the time that clients would take.
#include <iostream>

#include "common/checksum.h"
#include "common/home.h"
#include "common/transfer/operation.h"
#include "datanode/volume.h"
#include "namenode/blocks/membership.h"
#include "namenode/blocks/open_file.h"
#include "namenode/store/store.h"

namespace dassie::namenode {
namespace {

constexpr uint64_t kFilesPerDirectory = 100;
constexpr uint64_t kTopDirectories = 100;
constexpr uint64_t kFilesPerCommit = 1000;

BlockId add_file(WriteContext& context, uint64_t number) {
  const uint64_t directory = number / kFilesPerDirectory;
  Path path(context.view, fmt::format("/tree/{}/{}/file-{}", directory % kTopDirectories,
                                      directory / kTopDirectories, number % kFilesPerDirectory));
  create_parents(context, path);
  Inode file;
  file.set_replication(1);
  file.set_block_size(context.cluster.settings.block_size);
  file.set_length(1);
  file.set_last_block_offset(0);
  create_next(context, path, file, {0644, 0644});

  BlockRecord block;
  block.set_id(context.next_serial());
  block.set_stamp(block.id());
  block.set_file_id(path.inode().id());
  block.set_length(1);
  block.set_replication(1);
  set_locations(block, {1});
  save_block(context, block);
  context.changes.keep();
  return block.id();
}

datanode::ReplicaRecord one_byte() {
  const ChecksumSpec spec;
  datanode::ReplicaRecord replica;
  replica.set_length(1);
  replica.set_finalized(true);
  replica.set_data("x");
  replica.set_last_crc(crc(spec.type, replica.data()));
  spec.append_sums(replica.data(), *replica.mutable_sums());
  *replica.mutable_checksum() = transfer::to_proto(spec);
  return replica;
}

void populate(const Home& home, uint64_t files) {
  Cluster cluster(home.config(), "", "");
  Store store(home.root() / "namenode/store", cluster.settings.cache_bytes);
  datanode::Volume volume(home.root() / "datanode-1");
  load_datanodes(*store.view(), cluster);
  const std::vector<std::string> no_groups;
  const std::string no_ip;
  const Caller caller{cluster.settings.superuser, no_groups, no_ip};
  datanode::ReplicaRecord replica = one_byte();
  for (uint64_t made = 0; made < files;) {
    const auto view = store.view();
    Transaction changes(*view);
    WriteContext context{{changes, cluster, caller, wall_time_ms()}, changes};
    for (const uint64_t end = std::min(files, made + kFilesPerCommit); made < end; ++made) {
      replica.set_stamp(add_file(context, made));
      volume.put(replica.stamp(), replica, 0, kv::Durability::kSurvivesCrash);
    }
    store.commit(changes.changes());
  }
}

}  // namespace
}  // namespace dassie::namenode

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: populate HOME FILES");
  dassie::namenode::populate(dassie::Home(argv[1]), std::stoul(argv[2]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
