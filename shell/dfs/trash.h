// Hadoop's trash: .Trash in the user's home holds Current, and checkpoints named by their time.
#pragma once

#include <dassie/client.h>

namespace dassie::dfs {

/// Returns where the path went; nothing if the trash is off, or holds the path already.
std::optional<Path> move_to_trash(const Path& path);

/// Deletes the checkpoints that are older than the trash interval, and makes Current a new one.
void checkpoint_trash(FileSystem& fs);
void empty_trash(FileSystem& fs);

}  // namespace dassie::dfs
