#pragma once

#include <dassie/mapred/engine.h>

#include <deque>

#include "common/error.h"
#include "common/file.h"
#include "common/rpc/client.h"
#include "mapred/proto/jobs.pb.h"

namespace dassie::mapred {

/// A map task's output cannot be had whole, so that task must run again.
struct LostMapOutput : Error {
  LostMapOutput(uint32_t task, const std::string& cause)
      : Error(ErrorKind::kIo, fmt::format("the output of map task {} is lost: {}", task, cause)),
        map(task) {}

  uint32_t map;
};

/// The segments of a reduce task, verified and mapped into memory. Those of other workers are first
/// copied to the disk, so none has to fit in memory.
class Shuffle {
 public:
  Shuffle(const TaskSetup& setup, const Attempt& attempt, detail::Progress& progress);

  /// In the order of the attempt's segments.
  const std::vector<std::string_view>& runs() const { return runs_; }

 private:
  class Mapping {
   public:
    Mapping(const File& file, uint64_t offset, uint64_t length);
    Mapping(const Mapping&) = delete;
    ~Mapping();

    std::string_view bytes() const { return {start_ + skipped_, size_ - skipped_}; }

   private:
    size_t skipped_;  // A mapping starts at a page.
    size_t size_;
    char* start_;
  };

  File open_own(const Segment& segment) const;
  std::string read_piece(const Segment& segment, uint64_t start, uint32_t length);

  const TaskSetup& setup_;
  Duration timeout_;
  std::map<std::string, rpc::Client> workers_;
  std::deque<Mapping> mappings_;
  std::vector<std::string_view> runs_;
};

}  // namespace dassie::mapred
