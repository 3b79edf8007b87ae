#include "shell/dfs/drafts.h"

#include <filesystem>

#include "client/local.h"

namespace dassie::dfs {
namespace {

/// What a local path leads to through its links; nothing if that must be written to in place, like
/// a device, a pipe or /dev/stdout.
std::optional<std::filesystem::path> replaceable_file(std::filesystem::path path) {
  namespace fs = std::filesystem;
  // This also throws if the links go round.
  if (fs::is_other(path)) return std::nullopt;
  while (fs::is_symlink(path)) {
    const fs::path folder = fs::canonical(path.parent_path());
    if (folder.string().starts_with("/proc/")) return std::nullopt;
    path = folder / fs::read_symlink(path);
  }
  return path;
}

}  // namespace

void Drafts::remove_all() {
  creating_.lock();
  const std::scoped_lock lock(mutex_);
  for (const Draft& draft : open_) draft.discard();
}

void Drafts::write(const Path& target, const CreateOptions& options, const Steps& steps) {
  if (!options.overwrite || !is_local(target.fs())) {
    write_and_rename(target, options, steps);
    return;
  }
  const auto file = replaceable_file(target.absolute());
  if (!file) {
    write_directly(target, options, steps);
    return;
  }
  const auto old = target.fs().status(*file);
  CreateOptions creation = options;
  if (old) creation.mode = 0600;
  const auto write = [&](Writer& writer) {
    steps.write(writer);
    // Otherwise a power cut could leave neither the old bytes nor the new.
    if (old) writer.hsync();
  };
  const auto finish = [&](const Path& draft) {
    if (old) draft.fs().set_mode(draft.absolute(), old->mode);
    if (steps.finish) steps.finish(draft);
  };
  write_and_rename({target.fs(), *file, target.shown()}, creation, {write, finish});
}

void Drafts::write_and_rename(const Path& target, const CreateOptions& options,
                              const Steps& steps) {
  std::shared_lock creating(creating_);
  std::unique_lock lock(mutex_);
  const auto draft = open_.emplace(open_.end(), target);
  lock.unlock();
  const auto write = [&](Writer& writer) {
    creating.unlock();
    steps.write(writer);
  };
  try {
    draft->write(options, {write, steps.finish});
  } catch (const std::exception&) {
    lock.lock();
    open_.erase(draft);
    throw;
  }
  lock.lock();
  open_.erase(draft);
}

void write_directly(const Path& target, const CreateOptions& options, const Drafts::Steps& steps) {
  const auto writer = target.fs().create(target.absolute(), options);
  steps.write(*writer);
  writer->close();
  if (steps.finish) steps.finish(target);
}

}  // namespace dassie::dfs
