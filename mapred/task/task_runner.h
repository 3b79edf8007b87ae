#pragma once

#include <dassie/client.h>
#include <dassie/mapred/engine.h>

#include "mapred/io/part_writer.h"
#include "mapred/job_output.h"

namespace dassie::mapred {

/// Runs attempts at a job's tasks in this process, one at a time.
class TaskRunner {
 public:
  TaskRunner(TaskSetup setup, const detail::JobDefinition& job, detail::Progress& progress);

  /// Whatever is thrown becomes the result's failure.
  AttemptResult run(const Attempt& attempt);

  const JobOutput& output() const { return output_; }

 private:
  /// One attempt's state.
  struct Work {
    const Attempt& attempt;
    detail::TaskState state;
    AttemptResult result;
    uint64_t bytes_from_own_node = 0;
    uint64_t bytes_from_other_nodes = 0;
  };

  void map_to_parts(Work& work);
  void map_to_runs(Work& work);
  /// Returns the number of pairs that the mapper has emitted.
  uint64_t map_split(Work& work, int index, detail::PairSink* shuffle, detail::OutputFile* output,
                     size_t fold_bytes);
  std::function<uint32_t(std::string_view)> partitioner() const;
  void reduce(Work& work);
  void write_part(Work& work, char kind, uint32_t number,
                  const std::function<void(PartWriter&)>& write);

  TaskSetup setup_;
  detail::Progress& progress_;
  Config settings_;
  detail::JobDefinition job_;
  Client client_;
  JobOutput output_;
  /// Kept from one map task to the next, since fresh pages are slow.
  std::optional<detail::Pages> sort_memory_;
};

/// Adds to a failure's message which file and record the mapper had reached, if it was running.
void locate_failure(AttemptResult& result, const Attempt& attempt,
                    const detail::Progress& progress);

}  // namespace dassie::mapred
