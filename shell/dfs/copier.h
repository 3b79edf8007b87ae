#pragma once

#include <semaphore>

#include "common/background.h"
#include "shell/dfs/command.h"
#include "shell/dfs/drafts.h"
#include "shell/dfs/progress_bar.h"

namespace dassie::dfs {

struct CopyOptions {
  bool overwrite = false;
  /// Writes under the final name.
  bool direct = false;
  bool verify_checksums = true;
  bool remove_sources = false;
  /// What to keep, in the letters of `-cp -p`: times, owner, permissions, ACL, extended attributes.
  std::string preserved;
  std::optional<uint32_t> replication;
  size_t threads = 1;
};

struct Transfer {
  Entry source;
  Path target;
};

/// Copies files and trees between any file systems, several files at a time.
class Copier {
 public:
  Copier(Invocation& call, CopyOptions options);

  /// Reports each failure to the invocation, and goes on with the other files.
  void copy_all(std::vector<Transfer> transfers);
  void copy_stream(Source& source, const Path& target);

 private:
  /// What a copy needs to know of the directories above it.
  struct Context {
    /// The target's directory has just been created, so it holds nothing to look for.
    bool is_fresh = false;
    bool removes_source = false;
    std::vector<uint64_t> ancestors;
  };

  static constexpr ptrdiff_t kMostLargeFiles = 4;

  void copy_entry(const Transfer& transfer, const Context& context);
  void copy_directory(const Transfer& transfer, Context context);
  void copy_file(const Transfer& transfer, const Context& context);
  void write(Source& source, const Path& target, const Entry* original, bool is_fresh);
  void preserve(const Entry& source, const Path& copy) const;
  /// Runs a step on the pool. A failure that stops the command is thrown later.
  void in_parallel(std::function<void()> step);
  void wait_until_at_most(size_t steps);

  Invocation& call_;
  CopyOptions options_;
  Drafts drafts_;
  /// Each after those below it: what is left to do when the files have been copied.
  std::vector<std::function<void()>> directory_steps_;
  /// Large files gain nothing from more threads, and each takes buffers.
  std::counting_semaphore<kMostLargeFiles> large_files_{kMostLargeFiles};
  std::mutex mutex_;
  std::exception_ptr fatal_;
  std::vector<Transfer> transfers_;
  ProgressBar progress_;
  ThreadPool pool_;
};

}  // namespace dassie::dfs
