#pragma once

#include <dassie/client.h>
#include <dassie/mapred/engine.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace dassie {

/// A job, whatever its types.
class AnyJob {
 public:
  AnyJob() = default;
  explicit AnyJob(detail::JobDefinition definition) : definition_(std::move(definition)) {}

  /// The whole of `main` for a program with one job and the arguments IN... OUT. It returns 0 on
  /// success, 1 if the job fails or is refused, and 2 for a wrong command line.
  int run(int argc, char** argv) const;

  const detail::JobDefinition& definition() const { return definition_; }

 protected:
  detail::JobDefinition definition_;
};

/// A job's counters, by group and name.
using Counters = detail::Counters;

/// Runs a program's jobs, one after another. It exists only in the process that the user started.
class Driver {
 public:
  /// Patterns, by the name of the mapper that reads them. The unnamed mapper's name is empty.
  using Inputs = std::map<std::string, std::vector<std::string>>;

  virtual ~Driver() = default;

  /// The command line after the options. Throws a usage error, which shows `usage`, unless there
  /// are from `least` to `most` arguments.
  virtual const std::vector<std::string>& arguments(size_t least, size_t most,
                                                    std::string_view usage) const = 0;

  /// What is set here reaches the tasks of later jobs.
  virtual Config& settings() = 0;
  /// Resolves paths as the jobs do.
  virtual Client& client() = 0;
  /// Ships a local file with later jobs, as -files does; "path#name" renames it.
  virtual void add_side_file(const std::string& path) = 0;
  /// A path for the output of one job and the input of the next. It is removed at the end.
  virtual std::string temporary_path() = 0;

  /// Shows progress and counters on standard error. Throws if the job fails.
  virtual Counters run_named(const AnyJob& job, const Inputs& inputs,
                             const std::string& output) = 0;
  Counters run(const AnyJob& job, const std::vector<std::string>& inputs,
               const std::string& output) {
    return run_named(job, {{"", inputs}}, output);
  }
};

/// The whole of `main` for a program with any number of jobs. Each task runs the same program
/// afresh, so the jobs must be declared before this call, and in the same way each time; only the
/// submitter calls `drive`. Returns as AnyJob::run() does.
int run(int argc, char** argv, const std::vector<const AnyJob*>& jobs,
        const std::function<void(Driver&)>& drive);

}  // namespace dassie
