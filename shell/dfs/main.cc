// `dfs`: the shell of the file system.
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <csignal>

#include "client/pattern.h"
#include "common/text.h"
#include "shell/dfs/commands.h"
#include "shell/dfs/output.h"

namespace dassie::dfs {
namespace {

constexpr int kFailed = 1;
constexpr int kMisused = 255;

constexpr std::string_view kIntroduction =
    "Usage: dfs [-D KEY=VALUE]... [-fs URI] [-conf FILE] -COMMAND [ARGUMENT...]\n\n"
    "A path is in the cluster's file system, unless it starts with file:// or hdfs://HOST:PORT.\n"
    "A relative one starts at /user/NAME. In quotes, it may hold *, ?, [a-z] and {a,b}.\n"
    "`dfs -help COMMAND` explains a command.\n\n";

const Commands& all_commands();

const Command& command_named(std::string_view name) {
  const Commands& commands = all_commands();
  if (name.starts_with('-')) name.remove_prefix(1);
  const auto found = std::ranges::find(commands, name, &Command::name);
  if (found != commands.end()) return *found;
  std::vector<std::string> names;
  for (const Command& command : commands) names.emplace_back(command.name);
  const auto guess = closest_word(name, names);
  fail(ErrorKind::kUsage, "there is no command -{}; {}", name,
       guess ? fmt::format("did you mean -{}?", *guess) : "`dfs -help` lists them");
}

std::string overview() {
  std::string text(kIntroduction);
  for (const Command& command : all_commands())
    text += fmt::format("  -{} {}\n", command.name, command.synopsis);
  return text;
}

void explain(Invocation& call, bool in_full) {
  if (call.arguments().empty()) write_out(overview());
  for (const std::string& name : call.arguments()) {
    const Command& command = command_named(name);
    print("Usage: dfs -{} {}\n", command.name, command.synopsis);
    if (in_full)
      print("\n  {}\n", boost::replace_all_copy(std::string(command.help), "\n", "\n  "));
  }
}

const Commands& all_commands() {
  static const Commands commands = [] {
    Commands all{{"help", "[COMMAND...]", "Explains commands, or lists them all.", "?", 0,
                  kAnyNumber, [](Invocation& call) { explain(call, /*in_full=*/true); }},
                 {"usage", "[COMMAND...]", "Prints the arguments that commands take.", "?", 0,
                  kAnyNumber, [](Invocation& call) { explain(call, /*in_full=*/false); }}};
    for (const auto topic :
         {copy_commands, edit_commands, inspect_commands, list_commands, permission_commands,
          read_commands, remove_commands, space_commands, xattr_commands}) {
      std::ranges::move(topic(), std::back_inserter(all));
    }
    std::ranges::sort(all, {}, &Command::name);
    return all;
  }();
  return commands;
}

/// For completion.bash: the commands, or the paths, that start with a word. Commands take
/// paths as globs, so they are escaped.
void complete(Client& client, const std::string& pattern) {
  const std::string word = unescape(pattern);
  if (word.starts_with('-')) {
    for (const Command& command : all_commands()) {
      if (command.name.starts_with(word.substr(1))) print("-{}\n", command.name);
    }
    return;
  }
  const std::string folder = word.substr(0, word.rfind('/') + 1);
  const Path directory = client.path(folder.empty() ? "." : folder);
  directory.fs().list(directory.absolute(), Locations::kOmit, [&](const FileStatus& entry) {
    const std::string path = folder + entry.name;
    if (path.starts_with(word) && path == escape_controls(path))
      print("{}{}\n", escape(path), entry.is_directory ? "/" : "");
  });
}

int run(Arguments arguments) {
  const Command* command = nullptr;
  try {
    Config config = take_settings(arguments);
    if (arguments.empty()) {
      std::fputs(overview().c_str(), stderr);
      return kMisused;
    }
    Client client(std::move(config));
    if (arguments.front() == "--complete") {
      complete(client, take_option_value(arguments));
      return 0;
    }
    std::string name = take_front(arguments);
    if (name == "--help" || name == "-h") name = "-help";
    command = &command_named(name);
    if (!name.starts_with('-')) fail(ErrorKind::kUsage, "did you mean -{}?", name);
    Invocation call(*command, client, std::move(arguments));
    command->run(call);
    flush_out();
    return call.failed() ? kFailed : 0;
  } catch (const std::exception& error) {
    print_error(command ? command->name : "dfs", error.what());
    if (kind_of(error) != ErrorKind::kUsage) return kFailed;
    if (command) fmt::print(stderr, "Usage: dfs -{} {}\n", command->name, command->synopsis);
    return kMisused;
  }
}

}  // namespace
}  // namespace dassie::dfs

int main(int argc, char** argv) {
  // A closed pipe ends the program quietly, even if its parent ignores the signal.
  std::signal(SIGPIPE, SIG_DFL);
  return dassie::dfs::run({argv + 1, argv + argc});
}
