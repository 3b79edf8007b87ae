#pragma once

#include <dassie/file_system.h>

#include <memory>

#include "common/file.h"

namespace dassie {

/// The machine's own files. Symbolic links are followed, and closing a writer does not sync.
std::unique_ptr<FileSystem> make_local_file_system();

bool is_local(const FileSystem& fs);

/// Streams over open descriptors, which may be pipes.
std::unique_ptr<Reader> reader_of(File file);
std::unique_ptr<Writer> writer_of(File file);

}  // namespace dassie
