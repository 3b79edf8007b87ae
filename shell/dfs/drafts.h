#pragma once

#include <list>
#include <mutex>
#include <shared_mutex>

#include "client/draft.h"
#include "common/interruption.h"

namespace dassie::dfs {

/// Writes files under hidden names, and gives each its final name once it is whole. A draft is
/// removed if writing fails, and if the process is interrupted.
class Drafts {
 public:
  using Steps = WriteSteps;

  /// With `options.overwrite`, an existing file stays until the new one replaces it. Thread-safe.
  void write(const Path& target, const CreateOptions& options, const Steps& steps);

 private:
  void write_and_rename(const Path& target, const CreateOptions& options, const Steps& steps);
  void remove_all();

  /// Shared while a draft is being created. Once interrupted, it is held for good.
  std::shared_mutex creating_;
  std::mutex mutex_;
  std::list<Draft> open_;
  OnInterruption cleanup_{[this] { remove_all(); }};
};

/// Writes straight to the final name.
void write_directly(const Path& target, const CreateOptions& options, const Drafts::Steps& steps);

}  // namespace dassie::dfs
