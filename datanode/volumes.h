#pragma once

#include <memory>
#include <mutex>

#include "common/clock.h"
#include "common/proto/cluster.pb.h"
#include "datanode/volume.h"

namespace dassie::datanode {

/// A replica, and where it is.
struct Stored {
  std::shared_ptr<Volume> volume;
  ReplicaRecord record;
};

proto::Replica describe(BlockId id, const ReplicaRecord& record);

/// All data directories of a datanode. One that fails is taken out of service, and put back when it
/// works again. Thread-safe.
class Volumes {
 public:
  /// Throws if none works, or if they belong to different datanodes. `reserved` bytes stay free on
  /// each disk.
  Volumes(const std::vector<std::filesystem::path>& directories, uint64_t reserved,
          const std::filesystem::path& own_folder);

  Identity identity() const;
  void set_pool(const std::string& pool);
  std::vector<std::shared_ptr<Volume>> in_service() const;
  bool has_failed_directory() const { return in_service().size() < slots_.size(); }
  /// Grows whenever a volume leaves or returns.
  uint64_t generation() const { return generation_; }
  /// Fills in the space, and the number of failed directories.
  void describe_space(proto::Datanode& node) const;

  /// A volume that has been away may hold a second replica of a block. Then the newer one counts.
  std::optional<Stored> find(BlockId id) const;
  /// The first `count` replicas from an id up.
  std::vector<proto::Replica> list(BlockId first, size_t count) const;
  /// Takes the volumes that have room in turn.
  std::shared_ptr<Volume> choose(uint64_t bytes);
  void remove(const std::vector<BlockId>& ids) const;

  /// Has the next check() probe the disks, since something has failed.
  void suspect() { is_suspected_ = true; }
  /// Call it often, from one thread. It probes the disks now and then, and retries the failed ones.
  void check();

 private:
  struct Slot {
    std::filesystem::path directory;
    /// Null while it is out of service.
    std::shared_ptr<Volume> volume;
    bool has_damaged_index = false;
  };

  uint64_t room_on(const Volume& volume) const;
  void probe(Slot& slot);
  void reopen(Slot& slot);
  void replace(Slot& slot, std::shared_ptr<Volume> volume);

  uint64_t reserved_;
  mutable std::mutex mutex_;
  std::vector<Slot> slots_;
  Identity identity_;
  std::atomic<uint64_t> generation_ = 0;
  std::atomic<size_t> turn_ = 0;
  std::atomic<bool> is_suspected_ = false;
  Instant last_probe_ = SteadyClock::now();
};

}  // namespace dassie::datanode
