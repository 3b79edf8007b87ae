#include "shell/hadoop/translate.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <filesystem>
#include <map>
#include <ranges>

#include "common/error.h"

namespace dassie::shell {
namespace {

using Table = std::map<std::string, Arguments>;

Arguments joined(Arguments front, const Arguments& back) {
  front.append_range(back);
  return front;
}

/// Hadoop's namenode also serves the pages and WebHDFS.
Table roles_by_daemon() {
  return {{"namenode", {"namenode", "web"}},  {"datanode", {"datanode"}},
          {"resourcemanager", {"scheduler"}}, {"jobtracker", {"scheduler"}},
          {"nodemanager", {"worker"}},        {"tasktracker", {"worker"}},
          {"secondarynamenode", {}},          {"historyserver", {}}};
}

Arguments daemon(const Arguments& arguments) {
  const Table daemons = roles_by_daemon();
  if (arguments.size() != 2 || (arguments[0] != "start" && arguments[0] != "stop") ||
      !daemons.contains(arguments[1])) {
    fail(ErrorKind::kUsage, "give start or stop, and one of {}",
         fmt::join(std::views::keys(daemons), ", "));
  }
  const Arguments& roles = daemons.at(arguments[1]);
  return roles.empty() ? Arguments() : joined({"dassie", arguments[0]}, roles);
}

/// Such as start-dfs.sh. Its arguments are those of `dassie start`.
Arguments daemons(const std::string& script, const Arguments& arguments) {
  // Hadoop runs jobs without YARN too. With the roles named, those that run already are no error.
  const Arguments all{"namenode", "datanode", "scheduler", "worker", "web"};
  const Table roles{{"dfs.sh", all},
                    {"yarn.sh", {"scheduler", "worker"}},
                    {"mapred.sh", {"scheduler", "worker"}},
                    {"all.sh", all}};
  const size_t dash = script.find('-');
  return joined(joined({"dassie", script.substr(0, dash)}, roles.at(script.substr(dash + 1))),
                arguments);
}

Arguments namenode(Arguments arguments) {
  if (arguments.empty() || boost::to_lower_copy(arguments.front()) != "-format")
    return joined({"dassie", "namenode"}, arguments);
  arguments.pop_front();
  // Dassie never asks before it refuses.
  std::erase(arguments, "-nonInteractive");
  std::ranges::replace(arguments, "-force", "--force");
  return joined({"dassie", "format"}, arguments);
}

/// Hadoop's own two jars go by their names, and need not exist.
Arguments jar(Arguments arguments) {
  const std::string name =
      arguments.empty() ? "" : std::filesystem::path(arguments.front()).filename();
  const auto is_hadoops = [&](std::string_view part) {
    return name.starts_with("hadoop-") && name.contains(part);
  };
  if (!is_hadoops("streaming") && !is_hadoops("examples"))
    return joined({"dassie", "jar"}, arguments);
  arguments.pop_front();
  return joined({"dassie", is_hadoops("streaming") ? "streaming" : "example"}, arguments);
}

bool is_class_name(const std::string& word) {
  return !word.starts_with('-') && (word.contains('.') || word != boost::to_lower_copy(word));
}

}  // namespace

Arguments translate(const std::string& program, Arguments arguments) {
  if (program.starts_with("start-") || program.starts_with("stop-"))
    return daemons(program, arguments);
  if (program.ends_with(".sh")) return daemon(arguments);

  const std::string command = arguments.empty() ? "" : take_front(arguments);
  if (command == "--daemon") return daemon(arguments);
  if (command == "namenode") return namenode(arguments);
  if (command == "jar") return jar(arguments);
  const Table plain{{"fs", {"dfs"}},
                    {"dfs", {"dfs"}},
                    {"balancer", {"dassie", "dfsadmin", "-balance"}},
                    {"classpath", {"dassie", "classpath"}},
                    {"datanode", {"dassie", "datanode"}},
                    {"dfsadmin", {"dassie", "dfsadmin"}},
                    {"fsck", {"dassie", "fsck"}},
                    {"getconf", {"dassie", "getconf"}},
                    {"job", {"dassie", "job"}},
                    {"streaming", {"dassie", "streaming"}},
                    {"version", {"dassie", "--version"}}};
  if (plain.contains(command)) return joined(plain.at(command), arguments);
  if (is_class_name(command)) return joined({"java", command}, arguments);
  fail(ErrorKind::kUsage, "Dassie's `{}` takes jar, namenode, --daemon, {}, or a Java class{}",
       program, fmt::join(std::views::keys(plain), ", "),
       command.empty() ? "" : fmt::format(", and not '{}'", command));
}

}  // namespace dassie::shell
