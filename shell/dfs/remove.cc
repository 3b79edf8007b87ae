// -rm, -rmdir and -expunge.
#include <iostream>
#include <utility>

#include "shell/dfs/commands.h"
#include "shell/dfs/output.h"
#include "shell/dfs/trash.h"

namespace dassie::dfs {
namespace {

bool is_confirmed(Invocation& call, const Entry& entry) {
  const int64_t limit = call.client().config().get_integer(
      "hadoop.shell.safely.delete.limit.num.files", 100, 0, INT64_MAX);
  const uint64_t files = entry.path.fs().summarize(entry.path.absolute()).files;
  if (limit == 0 || std::cmp_less_equal(files, limit)) return true;
  fmt::print(stderr, "Delete {} files in {}? (y or n) ", files, shown(entry.path));
  std::string answer;
  std::getline(std::cin, answer);
  return answer.starts_with('y') || answer.starts_with('Y');
}

void remove_entry(Invocation& call, const Entry& entry) {
  const Path& path = entry.path;
  if (!call.has("r") && !call.has("R")) require_file(entry);
  if (path.absolute() == "/") refuse(path, ErrorKind::kIo, "The root cannot be deleted");
  if (const auto target = call.has("skipTrash") ? std::nullopt : move_to_trash(path)) {
    print_error("rm", fmt::format("moved {} to the trash, at {}", path.shown(), target->shown()));
    return;
  }
  if (call.has("safely") && !is_confirmed(call, entry)) {
    print("Delete aborted at user request.\n");
    return;
  }
  const Recursion recursion = entry.status.is_directory ? Recursion::kWholeTree : Recursion::kNone;
  if (!path.fs().remove(path.absolute(), recursion) && !call.has("f"))
    refuse(path, ErrorKind::kNotFound, "No such file or directory");
  print("Deleted {}\n", shown(path));
}

void rm(Invocation& call) {
  call.for_each_match([&](const Entry& entry) { remove_entry(call, entry); },
                      [&](const Path& missing) {
                        if (!call.has("f"))
                          refuse(missing, ErrorKind::kNotFound, "No such file or directory");
                      });
}

void rmdir(Invocation& call) {
  call.for_each_match([&](const Entry& entry) {
    require_directory(entry);
    try {
      if (!entry.path.fs().remove(entry.path.absolute(), Recursion::kNone))
        refuse(entry.path, ErrorKind::kIo, "Cannot be removed");
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kNotEmpty) throw;
      if (!call.has("-ignore-fail-on-non-empty"))
        refuse(entry.path, error.kind(), "Directory is not empty");
    }
  });
}

void expunge(Invocation& call) {
  FileSystem& fs = call.client().path(call.value("fs").value_or("/")).fs();
  if (call.has("immediate")) {
    empty_trash(fs);
  } else {
    checkpoint_trash(fs);
  }
}

}  // namespace

Commands remove_commands() {
  return {
      {"rm", "[-f] [-r|-R] [-skipTrash] [-safely] PATH...",
       "Deletes files. If fs.trash.interval is set, they go to .Trash in your home instead.\n"
       "-f          no complaint about what is missing\n"
       "-r -R       directories too, with all that is in them\n"
       "-skipTrash  deletes at once\n"
       "-safely     asks before deleting more than 100 files",
       "f r R skipTrash safely", 1, kAnyNumber, rm},
      {"rmr", "[-skipTrash] PATH...", "The same as -rm -r.", "f skipTrash safely", 1, kAnyNumber,
       [](Invocation& call) {
         call.imply("r");
         rm(call);
       }},
      {"rmdir", "[--ignore-fail-on-non-empty] DIRECTORY...", "Deletes empty directories.",
       "-ignore-fail-on-non-empty", 1, kAnyNumber, rmdir},
      {"expunge", "[-immediate] [-fs URI]",
       "Deletes the checkpoints of your trash that are older than fs.trash.interval, and makes\n"
       "a new one of what has been removed since the last.\n"
       "-immediate  deletes all that is in the trash",
       "immediate fs=", 0, 0, expunge},
  };
}

}  // namespace dassie::dfs
