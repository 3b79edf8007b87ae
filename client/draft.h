#pragma once

#include <dassie/client.h>

namespace dassie {

struct WriteSteps {
  std::function<void(Writer&)> write;
  /// Optional; gets the closed file, before it has its final name.
  std::function<void(const Path&)> finish;
};

/// A file that is written under a hidden name, and gets its final one once it is whole.
class Draft {
 public:
  explicit Draft(Path target);

  /// With `options.overwrite`, an existing file stays until the new one replaces it. A failure
  /// discards the draft.
  void write(const CreateOptions& options, const WriteSteps& steps) const;
  /// Does not throw.
  void discard() const;

 private:
  Path target_;
  Path hidden_;
};

}  // namespace dassie
