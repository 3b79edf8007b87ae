// -put, -get, -cp, -mv, -getmerge and their relatives.
#include <unistd.h>

#include <filesystem>
#include <set>

#include "client/local.h"
#include "common/text.h"
#include "shell/dfs/commands.h"
#include "shell/dfs/copier.h"

namespace dassie::dfs {
namespace {

/// Small files wait for syncs, which those in flight together share.
constexpr const char* kDefaultThreads = "16";
constexpr size_t kMostThreads = 256;

enum class Side { kLocal, kAny };

struct Destination {
  Path path;
  /// It was typed as a directory's name can only be, such as with a final slash.
  bool must_be_directory;
};

/// Takes the last argument; with only one, the destination is the working directory.
Destination take_destination(Invocation& call, Side side) {
  Arguments& arguments = call.arguments();
  if (arguments.size() == 1) arguments.emplace_back(".");
  const std::string text = arguments.back();
  arguments.pop_back();
  return {side == Side::kLocal ? call.client().local_path(text) : call.destination(text),
          text.ends_with('/') || text.ends_with("/.") || text == "."};
}

std::string name_of(const Path& source) {
  if (source.name() != "..") return source.name();
  return std::filesystem::canonical(source.absolute()).filename();
}

/// Sources go into the destination if it is a directory; otherwise a single one takes its name.
std::vector<Transfer> plan(Invocation& call, Side source_side, const Destination& destination) {
  std::vector<Entry> sources;
  if (source_side == Side::kLocal) {
    for (const std::string& name : call.arguments())
      call.attempt([&] { sources.push_back(require(call.client().local_path(name))); });
  } else {
    call.for_each_match([&](const Entry& entry) { sources.push_back(entry); });
  }
  if (sources.empty()) return {};

  const Path& target = destination.path;
  const auto existing = target.fs().status(target.absolute());
  if (!existing || !existing->is_directory) {
    const bool has_several = sources.size() > 1 || call.arguments().size() > 1;
    require_directory(
        require(has_several || destination.must_be_directory ? target : target.parent()));
    return {{sources.front(), target}};
  }
  std::vector<Transfer> transfers;
  std::set<std::string> names;
  for (const Entry& source : sources) {
    call.attempt([&] {
      const std::string name = name_of(source.path);
      // Which of the two would be left depends on timing, and a move would lose the other.
      if (!names.insert(name).second && !source.status.is_directory)
        refuse(source.path, ErrorKind::kAlreadyExists, "Has the same name as another source");
      transfers.push_back({source, name.empty() ? target : target / name});
    });
  }
  return transfers;
}

CopyOptions options_of(const Invocation& call) {
  CopyOptions options{.overwrite = call.has("f"),
                      .direct = call.has("d"),
                      .verify_checksums = !call.has("ignoreCrc")};
  if (const auto letters = call.value("p")) options.preserved = letters->empty() ? "top" : *letters;
  if (options.preserved.find_first_not_of("topax") != std::string::npos)
    fail(ErrorKind::kUsage, "-p takes the letters t, o, p, a and x");
  if (call.has("l")) options.replication = 1;
  options.threads = parse_integer<size_t>(call.value("t").value_or(kDefaultThreads)).value_or(0);
  if (options.threads == 0 || options.threads > kMostThreads)
    fail(ErrorKind::kUsage, "-t takes a number of threads from 1 to {}", kMostThreads);
  return options;
}

void transfer(Invocation& call, Side from, Side to, CopyOptions options) {
  Copier copier(call, std::move(options));
  const Destination destination = take_destination(call, to);
  if (from == Side::kLocal && call.arguments() == Arguments{"-"}) {
    require_directory(
        require(destination.must_be_directory ? destination.path : destination.path.parent()));
    copier.copy_stream(*reader_of(File::duplicate(STDIN_FILENO, "standard input")),
                       destination.path);
  } else {
    copier.copy_all(plan(call, from, destination));
  }
}

void put(Invocation& call) { transfer(call, Side::kLocal, Side::kAny, options_of(call)); }
void get(Invocation& call) { transfer(call, Side::kAny, Side::kLocal, options_of(call)); }
void cp(Invocation& call) { transfer(call, Side::kAny, Side::kAny, options_of(call)); }

void move_from_local(Invocation& call) {
  CopyOptions options = options_of(call);
  options.remove_sources = true;
  transfer(call, Side::kLocal, Side::kAny, std::move(options));
}

void mv(Invocation& call) {
  for (const Transfer& move : plan(call, Side::kAny, take_destination(call, Side::kAny))) {
    call.attempt([&] {
      const Path& source = move.source.path;
      const Path& target = move.target;
      if (&source.fs() != &target.fs())
        refuse(source, ErrorKind::kIo, "Cannot be moved to another file system; use -cp");
      if (target.fs().status(target.absolute()))
        refuse(target, ErrorKind::kAlreadyExists, "File exists");
      source.fs().rename(source.absolute(), target.absolute(), Existing::kRefuse);
    });
  }
}

void getmerge(Invocation& call) {
  Drafts drafts;
  const Path target = take_destination(call, Side::kLocal).path;
  if (const auto existing = target.fs().status(target.absolute()))
    require_file({target, *existing});
  std::vector<Entry> sources;
  call.for_each_match([&](const Entry& entry) { sources.push_back(entry); });
  if (call.failed()) return;

  const auto write_all = [&](Writer& writer) {
    for (const Entry& source : sources) {
      FileSystem& fs = source.path.fs();
      fs.list(source.path.absolute(), Locations::kOmit, [&](const FileStatus& file) {
        if (file.is_directory) return;
        const Path path = file.name.empty() ? source.path : source.path / file.name;
        if (path.parent().contains(target) && file.name.ends_with("._COPYING_")) return;
        const uint64_t length = copy(*fs.open(path.absolute()), writer);
        if (call.has("nl") && (length > 0 || !call.has("skip-empty-file"))) writer.write("\n");
      });
    }
  };
  drafts.write(target, {.overwrite = true}, {write_all});
}

}  // namespace

Commands copy_commands() {
  constexpr std::string_view kPutSynopsis = "[-f] [-p] [-l] [-d] [-t THREADS] LOCAL... [TARGET]";
  constexpr std::string_view kPutOptions = "f p l d t= q=";
  constexpr std::string_view kGetSynopsis = "[-f] [-p] [-ignoreCrc] [-t THREADS] SOURCE... [LOCAL]";
  constexpr std::string_view kGetOptions = "f p ignoreCrc t= q=";
  return {
      {"put", kPutSynopsis,
       "Copies local files and trees, or standard input for -, into the file system. A file gets\n"
       "its name only when it is whole.\n"
       "-f  replaces existing files\n"
       "-p  keeps times, modes and, for the superuser, owners\n"
       "-l  one replica only\n"
       "-d  writes under the final name from the start\n"
       "-t  how many files are copied at a time; 16 by default",
       kPutOptions, 1, kAnyNumber, put},
      {"copyFromLocal", kPutSynopsis, "The same as -put.", kPutOptions, 1, kAnyNumber, put},
      {"moveFromLocal", kPutSynopsis, "As -put, and removes each source once its copy is on disk.",
       kPutOptions, 1, kAnyNumber, move_from_local},
      {"get", kGetSynopsis,
       "Copies files and trees to the local disk. A file gets its name only when it is whole.\n"
       "-f          replaces existing files\n"
       "-p          keeps times, modes and, for root, owners\n"
       "-ignoreCrc  without verifying checksums\n"
       "-t          how many files are copied at a time; 16 by default",
       kGetOptions, 1, kAnyNumber, get},
      {"copyToLocal", kGetSynopsis, "The same as -get.", kGetOptions, 1, kAnyNumber, get},
      {"cp", "[-f] [-p|-p[topax]] [-d] [-t THREADS] SOURCE... TARGET",
       "Copies files and trees, also between file systems. The options are those of -put. After\n"
       "-p, letters choose what is kept: times, owner, permissions, ACLs, extended attributes.",
       "f p* d t= q=", 2, kAnyNumber, cp},
      {"mv", "SOURCE... TARGET",
       "Renames a path, or moves paths into a directory. It replaces nothing.", "", 2, kAnyNumber,
       mv},
      {"getmerge", "[-nl] [-skip-empty-file] SOURCE... LOCAL",
       "Joins files, and the files of directories, into one local file, which it replaces.\n"
       "-nl               adds a line end after each file\n"
       "-skip-empty-file  but not after an empty one",
       "nl skip-empty-file", 2, kAnyNumber, getmerge},
  };
}

}  // namespace dassie::dfs
