#pragma once

#include <dassie/mapred/engine.h>

#include "common/file.h"
#include "mapred/proto/jobs.pb.h"

namespace dassie::mapred {

/// Writes a map task's sorted pairs to a scratch file, as segments that each go to one reducer. The
/// file is never synced: if it is lost, the task runs again.
class RunWriter final : public detail::PairSink {
 public:
  /// `origin` has the fields that all segments share, among them the name of the file.
  RunWriter(const std::filesystem::path& directory, Segment origin);

  /// Makes a segment of the pairs that were added since the last.
  void end_segment(uint32_t reducer);

  const std::vector<Segment>& segments() const { return segments_; }
  uint64_t bytes_written() const { return written_; }

 private:
  void consume(std::string_view packed) override;

  File file_;
  Segment open_;
  uint64_t written_ = 0;
  std::vector<Segment> segments_;
};

}  // namespace dassie::mapred
