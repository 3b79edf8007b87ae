#include "mapred/task/side_files.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/error.h"
#include "common/process.h"

namespace dassie::mapred {
namespace {

void unpack(const ShippedFile& file, const std::filesystem::path& target) {
  std::filesystem::create_directory(target);
  const File archive = File::in_memory(file.name(), file.content());
  const File complaints = File::in_memory("what the unpacker prints");
  // Both refuse names that lead out of the folder, and tar recognizes the compression.
  const std::vector<std::string> unzip{"unzip", "-q", "/dev/stdin"};
  const std::vector<std::string> tar{"tar", "--no-same-owner", "-xf", "/dev/stdin"};
  const ExitStatus status =
      Process::spawn({.arguments = file.content().starts_with("PK\3\4") ? unzip : tar,
                      .descriptors = {{STDIN_FILENO, archive.descriptor()},
                                      {STDERR_FILENO, complaints.descriptor()}},
                      .directory = target})
          .reap();
  if (!status.succeeded())
    fail(ErrorKind::kInvalidArgument, "cannot unpack {}: {}", file.name(), complaints.read_all());
}

}  // namespace

void install_file(const ShippedFile& file, const std::filesystem::path& directory) {
  const std::string& name = file.name();
  if (name.empty() || name == "." || name == ".." || name.contains('/'))
    fail(ErrorKind::kInvalidArgument, "'{}' cannot be the name of a side file", name);
  if (file.is_archive()) {
    unpack(file, directory / name);
  } else {
    File::open(directory / name, O_WRONLY | O_CREAT | O_TRUNC, 0700).write(file.content());
  }
}

void install_side_files(const Submission& submission, const std::filesystem::path& directory) {
  for (int index = 1; index < submission.files_size(); ++index)
    install_file(submission.files(index), directory);
}

void link_files(const std::filesystem::path& installed, const std::filesystem::path& directory) {
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(installed))
    std::filesystem::create_symlink(std::filesystem::absolute(file), directory / file.filename());
}

}  // namespace dassie::mapred
