#pragma once

#include <memory>
#include <mutex>
#include <thread>

#include "common/file.h"
#include "tests/disk/image.h"

struct fuse_session;

namespace dassie::test {

/// A disk in memory, mounted through FUSE, that records every change and fails on request. Being
/// below the system calls, it sees RocksDB's files as it sees any others. Thread-safe.
class FaultyDisk {
 public:
  struct Faults {
    uint64_t capacity = uint64_t{1} << 34U;
    /// Every call fails.
    bool is_dead = false;
    /// Reading or syncing a file fails if its name contains this.
    std::optional<std::string> unreadable;
    std::optional<std::string> unsyncable;
  };

  FaultyDisk();
  /// Nothing may be open on it any more.
  ~FaultyDisk();

  const std::filesystem::path& path() const { return mount_point_.path(); }
  void set_faults(Faults faults);
  uint64_t used() const;
  size_t change_count() const;
  std::vector<Change> changes() const;

 private:
  class State;

  TemporaryDirectory mount_point_;
  mutable std::mutex mutex_;
  std::unique_ptr<State> state_;
  fuse_session* session_ = nullptr;
  std::jthread thread_;
};

}  // namespace dassie::test
