// `dassie`: runs clusters and jobs.
#include <CLI/CLI.hpp>

#include "common/error.h"
#include "common/text.h"
#include "shell/dassie/admin/commands.h"
#include "shell/dassie/format.h"
#include "shell/dassie/job_commands.h"
#include "shell/dassie/launcher.h"
#include "shell/dassie/roles.h"
#include "shell/dassie/status.h"

namespace dassie::shell {
namespace {

constexpr int kFailed = 1;
constexpr int kMisused = 2;

void format(bool force) {
  const Home home = Home::locate();
  const File turn = lock_home(home);
  if (holds_data(home) && !force) {
    fail(ErrorKind::kAlreadyExists,
         "{} already holds a file system; `dassie format --force` replaces it",
         home.root().string());
  }
  if (const auto kept = format_home(home))
    fmt::print("The old file system is kept in {}; delete that to free its space.\n",
               kept->string());
  fmt::print("Formatted an empty file system in {}.\n", home.root().string());
}

struct Options {
  bool force = false;
  bool json = false;
  bool as_hadoop = false;
  StartOptions start;
  int number = 1;
  int launcher = -1;
};

void add_network_options(CLI::App& command, NetworkOptions& options) {
  command.add_option("--listen", options.listen,
                     "An address of this machine, or 0.0.0.0; as before, or else loopback");
  command.add_option("--trust", options.trust,
                     "The networks whose hosts are let in and believed, such as 10.0.0.0/24");
  command.add_option("--advertise", options.advertise, "The host name that others connect to");
}

void add_selection(CLI::App& command, Selection& selection) {
  command.add_option("only", selection,
                     "Only these roles or members, such as worker or datanode-2");
}

void stop(const Selection& selection) {
  const bool was_running = stop_cluster(Home::locate(), selection);
  const char* state = was_running ? "has stopped" : "is not running";
  if (selection.empty()) fmt::print("Dassie {}.\n", state);
  for (const std::string& name : selection) fmt::print("The {} {}.\n", name, state);
}

void add_cluster_commands(CLI::App& app, Options& options) {
  app.add_subcommand("format", "Create an empty file system")
      ->callback([&] { format(options.force); })
      ->add_flag("--force", options.force, "Replace the one that is there");

  CLI::App* start = app.add_subcommand("start", "Start a whole cluster on this machine");
  start->callback([&] { start_cluster(Home::locate(), options.start); });
  start->add_option("--datanodes", options.start.datanodes, "How many; as before, or else 1")
      ->check(CLI::Range(1, kMostDatanodes));
  start->add_option("--port", options.start.port,
                    "For hdfs://; as before, or else 9000. With 0, free ports are chosen");
  add_selection(*start, options.start.selection);
  add_network_options(*start, options.start.network);
  start->add_flag("--foreground", options.start.foreground, "Stay until interrupted");

  add_selection(*app.add_subcommand("stop", "Stop the cluster")->callback([&] {
    stop(options.start.selection);
  }),
                options.start.selection);
  app.add_subcommand("status", "Show which processes are running")
      ->callback([&] {
        print_status(Home::locate(), options.json ? StatusStyle::kJson : StatusStyle::kTable);
      })
      ->add_flag("--json", options.json, "For programs");
  app.add_subcommand("env", "Print the variables that point other clients at the cluster")
      ->callback([&] {
        print_environment(Home::locate(),
                          options.as_hadoop ? Aliases::kReplaceHadoop : Aliases::kYieldToHadoop);
      })
      ->add_flag("--as-hadoop", options.as_hadoop,
                 "Let Dassie's `hadoop` and `hdfs` hide real ones, and set HADOOP_HOME to them");
}

void add_role_commands(CLI::App& app, Options& options) {
  for (const Role role : kRoles) {
    CLI::App* command = app.add_subcommand(
        role_name(role), fmt::format("Run the {} role in the foreground", role_name(role)));
    command->group("Roles")->callback([&options, role] {
      serve(Home::locate(), {role, options.number}, options.start.network,
            File(Descriptor(options.launcher), "the pipe to `dassie start`"));
    });
    add_network_options(*command, options.start.network);
    command->add_option("--launcher-fd", options.launcher)->group("");
    if (!is_numbered(role)) continue;
    command->add_option("--number", options.number, "Which of those on this machine")
        ->check(CLI::Range(1, kMostDatanodes));
  }
}

void require_known(const CLI::App& app, const std::string& name) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (name.starts_with('-') || std::ranges::count(names, name) > 0) return;
  if (name == "dfs" || name == "fs")
    fail(ErrorKind::kUsage, "`dfs` is a program of its own; leave out `dassie`");
  const auto guess = closest_word(name, names);
  fail(ErrorKind::kUsage, "there is no command '{}'; {}", name,
       guess ? fmt::format("did you mean '{}'?", *guess) : "`dassie --help` lists them");
}

/// These commands show their usage when their arguments make no sense, which `--help` does not.
int run_or_explain(const Subcommand& command, const Arguments& arguments) {
  try {
    return command.run(arguments);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kUsage || arguments != Arguments{"--help"}) throw;
    fmt::print("{}.\n{}\n", command.summary, error.what());
    return 0;
  }
}

int run(int argc, char** argv) {
  const std::vector<std::pair<std::string, std::vector<Subcommand>>> groups{
      {"Jobs", job_commands()},
      {"Upkeep",
       {{"fsck", "Check the blocks of a tree", fsck},
        {"dfsadmin", "Report, set quotas, decommission, balance and back up", dfsadmin},
        {"getconf", "Print a setting", getconf},
        {"restore", "Put a backup of the metadata in place", restore},
        {"repair", "Save what is left of a store whose log is damaged", repair}}}};
  for (const auto& [group, commands] : groups) {
    for (const Subcommand& command : commands) {
      if (argc > 1 && command.name == argv[1])
        return run_or_explain(command, {argv + 2, argv + argc});
    }
  }

  CLI::App app("HDFS and MapReduce. All state is in $DASSIE_HOME.", "dassie");
  app.set_version_flag("--version", "Dassie " DASSIE_VERSION);
  app.require_subcommand(1);
  Options options;
  add_cluster_commands(app, options);
  for (const auto& [group, commands] : groups) {
    for (const Subcommand& command : commands)
      app.add_subcommand(command.name, command.summary)->group(group);
  }
  add_role_commands(app, options);
  if (argc == 1) {
    fmt::print(stderr, "{}", app.help());
    return kMisused;
  }
  require_known(app, argv[1]);
  try {
    app.parse(argc, argv);
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kMisused;
  }
}

}  // namespace
}  // namespace dassie::shell

int main(int argc, char** argv) {
  try {
    return dassie::shell::run(argc, argv);
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fputs(("dassie: " + dassie::escape_controls(error.what()) + '\n').c_str(), stderr);
    return dassie::kind_of(error) == dassie::ErrorKind::kUsage ? dassie::shell::kMisused
                                                               : dassie::shell::kFailed;
  }
}
