#include "shell/dfs/command.h"

#include <algorithm>
#include <utility>

#include "client/pattern.h"
#include "common/parallel.h"
#include "common/text.h"
#include "shell/dfs/matches.h"
#include "shell/dfs/output.h"

namespace dassie::dfs {
namespace {

constexpr size_t kParallelVisits = 32;
constexpr size_t kEntriesPerBatch = 1000;

bool stops_command(const std::exception& error) {
  return kind_of(error) == ErrorKind::kUsage || kind_of(error) == ErrorKind::kUnreachable;
}

void refuse_missing(const Path& path) {
  refuse(path, ErrorKind::kNotFound, "No such file or directory");
}

void for_each_child(const Path& directory, const std::function<void(Entry)>& visit) {
  directory.fs().list(directory.absolute(), Locations::kOmit, [&](FileStatus status) {
    Path child = directory / status.name;
    visit({std::move(child), std::move(status)});
  });
}

}  // namespace

Invocation::Invocation(const Command& command, Client& client, Arguments words)
    : command_(command), client_(client), arguments_(std::move(words)) {
  const std::vector<std::string_view> known = split(command.options, ' ');
  while (!arguments_.empty() && arguments_.front().size() > 1 && arguments_.front()[0] == '-') {
    if (arguments_.front() == "--") {
      arguments_.pop_front();
      break;
    }
    if (take_option(known)) continue;
    if (command.options.ends_with('?')) break;
    fail(ErrorKind::kUsage, "there is no option {}", arguments_.front());
  }
  if (arguments_.size() < command.least_arguments) fail(ErrorKind::kUsage, "too few arguments");
  if (arguments_.size() > command.most_arguments) fail(ErrorKind::kUsage, "too many arguments");
}

bool Invocation::take_option(std::span<const std::string_view> known) {
  const std::string name = arguments_.front().substr(1);
  const auto knows = [&](std::string_view spelling) {
    return std::ranges::find(known, spelling) != known.end();
  };
  if (knows(name + "=")) {
    options_[name] = take_option_value(arguments_);
    return true;
  }
  if (knows(name)) {
    imply(name);
  } else if (knows(name.substr(0, 1) + "*")) {
    options_[name.substr(0, 1)] = name.substr(1);
  } else if (std::ranges::all_of(name, [&](const char& letter) { return knows({&letter, 1}); })) {
    for (const char letter : name) imply({letter});
  } else {
    return false;
  }
  arguments_.pop_front();
  return true;
}

std::optional<std::string> Invocation::value(std::string_view option) const {
  const auto found = options_.find(option);
  if (found == options_.end()) return std::nullopt;
  return found->second;
}

std::vector<Entry> Invocation::matches(const std::string& pattern) const {
  std::vector<Entry> found = client_.glob(pattern);
  if (found.empty()) fail(ErrorKind::kNotFound, "`{}': No such file or directory", pattern);
  return found;
}

Path Invocation::destination(const std::string& pattern) const {
  if (pattern.find_first_of("*?[{\\") == std::string::npos) return client_.path(pattern);
  const std::vector<Entry> found = client_.glob(pattern);
  if (found.size() > 1) fail(ErrorKind::kIo, "`{}' matches more than one destination", pattern);
  return found.empty() ? client_.path(pattern) : found.front().path;
}

void Invocation::for_each_match(const Visit& visit) { for_each_match(visit, refuse_missing); }

void Invocation::for_each_match(const Visit& visit,
                                const std::function<void(const Path&)>& visit_missing) {
  for (const std::string& pattern : arguments_) {
    attempt([&] {
      Matches found(client_, pattern);
      if (found.empty()) visit_missing(client_.path(pattern));
      found.for_each([&](const Entry& entry) { attempt([&] { visit(entry); }); });
    });
  }
}

void Invocation::walk(Recursion recursion, const Visit& visit) {
  for_each_match([&](const Entry& entry) { walk_from(entry, recursion, visit); });
}

void Invocation::walk_from(const Entry& entry, Recursion recursion, const Visit& visit) {
  attempt([&] { visit(entry); });
  if (recursion == Recursion::kNone || !entry.status.is_directory) return;
  attempt([&] {
    for_each_child(entry.path, [&](const Entry& child) { walk_from(child, recursion, visit); });
  });
}

void Invocation::walk_in_parallel(Recursion recursion, const Visit& visit) {
  ThreadPool pool(kParallelVisits);
  for_each_match([&](const Entry& entry) {
    attempt([&] { visit(entry); });
    if (recursion == Recursion::kWholeTree) walk_below(entry, visit, pool);
  });
}

void Invocation::walk_below(const Entry& directory, const Visit& visit, ThreadPool& pool) {
  if (!directory.status.is_directory) return;
  std::vector<Entry> gathered;
  const auto visit_gathered = [&] {
    const std::vector<Entry> batch = std::exchange(gathered, {});
    std::vector<std::exception_ptr> failures(batch.size());
    run_all(pool, batch.size(), [&](size_t index) {
      try {
        visit(batch[index]);
      } catch (const std::exception& error) {
        if (stops_command(error)) throw;
        failures[index] = std::current_exception();
      }
    });
    for (size_t index = 0; index < batch.size(); ++index) {
      if (failures[index]) attempt([&] { std::rethrow_exception(failures[index]); });
      walk_below(batch[index], visit, pool);
    }
  };
  attempt([&] {
    for_each_child(directory.path, [&](Entry child) {
      gathered.push_back(std::move(child));
      if (gathered.size() == kEntriesPerBatch) visit_gathered();
    });
  });
  visit_gathered();
}

bool Invocation::attempt(const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const std::exception& error) {
    if (stops_command(error)) throw;
    print_error(command_.name, error.what());
    failed_ = true;
    return false;
  }
}

void refuse(const Path& path, ErrorKind kind, std::string_view problem) {
  fail(kind, "`{}': {}", path.shown(), problem);
}

void require_file(const Entry& entry) {
  if (entry.status.is_directory) refuse(entry.path, ErrorKind::kIo, "Is a directory");
}

void require_directory(const Entry& entry) {
  if (!entry.status.is_directory)
    refuse(entry.path, ErrorKind::kNotDirectory, "Is not a directory");
}

}  // namespace dassie::dfs
