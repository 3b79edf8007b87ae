// `dassie dfsadmin`.

#include <algorithm>
#include <charconv>

#include "common/text.h"
#include "shell/dassie/admin/commands.h"
#include "shell/dassie/admin/report.h"

namespace dassie::shell {
namespace {

using client_protocol::kNoQuota;
using client_protocol::kUnchangedQuota;

constexpr double kUsualThreshold = 10;

void safe_mode(Console& console, const Arguments& arguments) {
  using Request = proto::SafeModeRequest;
  const std::map<std::string, Request::Action> actions{{"enter", Request::ENTER},
                                                       {"leave", Request::LEAVE},
                                                       {"forceExit", Request::FORCE_EXIT},
                                                       {"get", Request::GET},
                                                       {"wait", Request::GET}};
  const auto action = actions.find(arguments.front());
  if (action == actions.end()) fail(ErrorKind::kUsage, "-safemode takes enter, leave, get or wait");
  Request request;
  request.set_action(action->second);
  const auto is_on = [&] {
    return console.session().call(client_protocol::kSetSafeMode, request).result();
  };
  for (Backoff backoff; action->first == "wait" && is_on();) backoff.pause();
  print("Safe mode is {}\n", is_on() ? "ON" : "OFF");
}

void change_quotas(Console& console, const Arguments& directories, int64_t names, int64_t space) {
  for (const std::string& directory : directories) {
    const Path path = console.client().path(directory);
    if (&path.fs() != &console.client().path("/").fs())
      fail(ErrorKind::kInvalidArgument, "{} is in another file system; name that with -fs",
           directory);
    proto::SetQuotaRequest request;
    request.set_path(path.absolute());
    request.set_name_quota(names);
    request.set_space_quota(space);
    console.session().call(client_protocol::kSetQuota, request);
  }
}

int64_t parse_quota(const std::string& text, uint64_t least) {
  const auto quota = parse_size(text);
  if (!quota || *quota < least || *quota >= kUnchangedQuota)
    fail(ErrorKind::kUsage, "a quota is a number from {} up, such as 500 or 10g, and not '{}'",
         least, text);
  return static_cast<int64_t>(*quota);
}

void set_name_quota(Console& console, const Arguments& arguments) {
  change_quotas(console, {arguments.begin() + 1, arguments.end()},
                parse_quota(arguments.front(), 1), kUnchangedQuota);
}

void set_space_quota(Console& console, const Arguments& arguments) {
  change_quotas(console, {arguments.begin() + 1, arguments.end()}, kUnchangedQuota,
                parse_quota(arguments.front(), 0));
}

void clear_name_quota(Console& console, const Arguments& arguments) {
  change_quotas(console, arguments, kNoQuota, kUnchangedQuota);
}

void clear_space_quota(Console& console, const Arguments& arguments) {
  change_quotas(console, arguments, kUnchangedQuota, kNoQuota);
}

proto::Datanode find_datanode(Console& console, const std::string& name) {
  std::vector<proto::Datanode> nodes = console.datanodes(proto::DatanodeReportRequest::ALL);
  // Such as "datanode-2" of `dassie start`.
  const auto port = console.client().config().find(fmt::format("dassie.{}.port", name));
  std::erase_if(nodes, [&](const proto::Datanode& node) {
    const proto::DatanodeId& id = node.id();
    return port != std::to_string(id.transfer_port()) && name != address_of(node) &&
           name != id.uuid() && name != id.ip() && name != id.host_name();
  });
  if (nodes.size() == 1) return nodes.front();
  fail(ErrorKind::kNotFound,
       "{} datanodes are called {}; -report gives each one's address and uuid", nodes.size(), name);
}

void set_leaving(Console& console, const Arguments& names, bool leaves) {
  for (const std::string& name : names) {
    proto::RetirementRequest request;
    request.set_uuid(find_datanode(console, name).id().uuid());
    request.set_leaves(leaves);
    console.command(admin_protocol::kRetire, request);
    print("{} {}.\n", printable(name),
          leaves ? "is handing its blocks over; stop it when -report says Decommissioned. That "
                   "waits for "
                   "`dfs -setrep` on files with more replicas than there are other datanodes"
                 : "is in service");
  }
}

void decommission(Console& console, const Arguments& arguments) {
  set_leaving(console, arguments, true);
}
void recommission(Console& console, const Arguments& arguments) {
  set_leaving(console, arguments, false);
}

double parse_threshold(const Arguments& arguments) {
  if (arguments.empty()) return kUsualThreshold;
  const std::string& text = arguments.back();
  double percent = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), percent).ptr;
  if (arguments.front() == "-threshold" && *end == '\0' && percent >= 0 && percent <= 100)
    return percent;
  fail(ErrorKind::kUsage, "-balance takes -threshold and a percentage from 0 to 100");
}

void balance(Console& console, const Arguments& arguments) {
  proto::BalanceRequest request;
  request.set_threshold(parse_threshold(arguments));
  while (true) {
    const proto::BalanceReply round = console.command(admin_protocol::kBalance, request);
    if (round.moved_blocks() == 0) break;
    print("Moved {} blocks, {} bytes.\n", round.moved_blocks(), round.moved_bytes());
    flush_out();
  }
  print("No move is left that would balance the cluster further.\n");
}

void back_up(Console& console, const Arguments& arguments) {
  const auto directory =
      (std::filesystem::absolute(arguments.front()) / "").lexically_normal().parent_path();
  proto::BackupRequest request;
  request.set_directory(directory);
  console.command(admin_protocol::kBackUp, request);
  print("Backed up the metadata to {} on the namenode's machine.\n", printable(directory));
}

void delete_held_replicas(Console& console, const Arguments& /*arguments*/) {
  console.command(admin_protocol::kDeleteHeld, {});
  print("The datanodes will delete the replicas that belong to no file.\n");
}

struct Command {
  std::string name;
  std::string_view arguments;
  size_t least;
  size_t most;
  void (*run)(Console&, const Arguments&);
};

std::vector<Command> commands() {
  return {{"-report", "[-live] [-dead] [-decommissioning]", 0, 3, print_report},
          {"-printTopology", "", 0, 0, print_topology},
          {"-safemode", "enter|leave|get|wait", 1, 1, safe_mode},
          {"-setQuota", "NAMES DIRECTORY...", 2, SIZE_MAX, set_name_quota},
          {"-clrQuota", "DIRECTORY...", 1, SIZE_MAX, clear_name_quota},
          {"-setSpaceQuota", "BYTES DIRECTORY...", 2, SIZE_MAX, set_space_quota},
          {"-clrSpaceQuota", "DIRECTORY...", 1, SIZE_MAX, clear_space_quota},
          {"-decommission", "DATANODE...", 1, SIZE_MAX, decommission},
          {"-recommission", "DATANODE...", 1, SIZE_MAX, recommission},
          {"-balance", "[-threshold PERCENT]", 0, 2, balance},
          {"-backup", "NEW-FOLDER", 1, 1, back_up},
          {"-deleteHeldReplicas", "", 0, 0, delete_held_replicas}};
}

[[noreturn]] void refuse(const std::string& name) {
  if (name == "-refreshNodes")
    fail(ErrorKind::kUsage, "Dassie reads no list of hosts; use -decommission and -recommission");
  std::vector<std::string> names;
  std::string usage = "usage: dassie dfsadmin";
  for (const Command& command : commands()) {
    names.push_back(command.name);
    usage += fmt::format("{} {}{}{}", names.size() > 1 ? " |" : "", command.name,
                         command.arguments.empty() ? "" : " ", command.arguments);
  }
  if (const auto guess = closest_word(name, names))
    fail(ErrorKind::kUsage, "dfsadmin has no {}; did you mean {}?", name, *guess);
  throw Error(ErrorKind::kUsage, usage);
}

}  // namespace

int dfsadmin(Arguments arguments) {
  const Config config = take_settings(arguments);
  const std::string name = arguments.empty() ? "" : take_front(arguments);
  const std::vector<Command> all = commands();
  const auto command = std::ranges::find(all, name, &Command::name);
  if (command == all.end()) refuse(name);
  if (arguments.size() < command->least || arguments.size() > command->most)
    fail(ErrorKind::kUsage, "usage: dassie dfsadmin {} {}", name, command->arguments);
  Console console(config, "/");
  command->run(console, arguments);
  flush_out();
  return 0;
}

}  // namespace dassie::shell
