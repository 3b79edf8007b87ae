#pragma once

#include <filesystem>

#include "mapred/proto/jobs.pb.h"

namespace dassie::mapred {

/// Writes a shipped file into a folder, as an executable. An archive becomes a folder of its name.
void install_file(const ShippedFile& file, const std::filesystem::path& directory);
/// Installs all files of a submission but the first, which is its program.
void install_side_files(const Submission& submission, const std::filesystem::path& directory);

/// Puts a link to each installed file into a folder to work in.
void link_files(const std::filesystem::path& installed, const std::filesystem::path& directory);

}  // namespace dassie::mapred
