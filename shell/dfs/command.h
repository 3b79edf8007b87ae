// What a command of `dfs` is, and what it gets to work with.
#pragma once

#include <dassie/client.h>

#include <atomic>
#include <functional>
#include <map>

#include "common/arguments.h"
#include "common/background.h"
#include "common/error.h"

namespace dassie::dfs {

class Invocation;

inline constexpr size_t kAnyNumber = SIZE_MAX;

struct Command {
  std::string_view name;
  std::string_view synopsis;
  std::string_view help;
  /// Names without their dash, apart by spaces. After a name, "=" means that a value follows, and
  /// "*" that letters may be joined to it. "?" makes unknown options count as arguments.
  std::string_view options;
  size_t least_arguments;
  size_t most_arguments;
  std::function<void(Invocation&)> run;
};

using Commands = std::vector<Command>;

/// One run of a command. As in Hadoop, a failure on one path does not stop the work on the others.
class Invocation {
 public:
  using Visit = std::function<void(const Entry&)>;

  /// Throws kUsage if the words do not suit the command.
  Invocation(const Command& command, Client& client, Arguments words);

  Client& client() const { return client_; }
  /// What follows the options. A command takes off those that are not paths.
  Arguments& arguments() { return arguments_; }
  bool has(std::string_view option) const { return options_.contains(option); }
  std::optional<std::string> value(std::string_view option) const;
  void imply(std::string option) { options_.emplace(std::move(option), ""); }

  /// Throws kNotFound if nothing matches.
  std::vector<Entry> matches(const std::string& pattern) const;
  /// The one path that a pattern matches, or else the path that it spells.
  Path destination(const std::string& pattern) const;

  /// Visits what the arguments match, once all of an argument's matches are known.
  void for_each_match(const Visit& visit);
  /// Also visits an argument that matches nothing, as the path that it spells.
  void for_each_match(const Visit& visit, const std::function<void(const Path&)>& visit_missing);
  /// As for_each_match(); with kWholeTree, each directory is followed by all that is below it.
  void walk(Recursion recursion, const Visit& visit);
  /// As walk(), but visits many entries of a directory at once, so that changes share their syncs.
  /// A directory is listed after its own visit has ended. Failures are reported in order.
  void walk_in_parallel(Recursion recursion, const Visit& visit);
  Recursion recursion_by(std::string_view option) const {
    return has(option) ? Recursion::kWholeTree : Recursion::kNone;
  }

  /// Runs a step, and reports its failure. Returns whether it succeeded. Only a failure that every
  /// other step would meet too is thrown. Thread-safe.
  bool attempt(const std::function<void()>& step);
  void fail_silently() { failed_ = true; }
  bool failed() const { return failed_; }

 private:
  bool take_option(std::span<const std::string_view> known);
  void walk_from(const Entry& entry, Recursion recursion, const Visit& visit);
  void walk_below(const Entry& directory, const Visit& visit, ThreadPool& pool);

  const Command& command_;
  Client& client_;
  Arguments arguments_;
  std::map<std::string, std::string, std::less<>> options_;
  std::atomic<bool> failed_ = false;
};

/// Throws "`PATH': PROBLEM".
[[noreturn]] void refuse(const Path& path, ErrorKind kind, std::string_view problem);
void require_file(const Entry& entry);
void require_directory(const Entry& entry);

}  // namespace dassie::dfs
