// usage: simulate DATANODES BLOCKS
//
// A real namenode process, whose datanodes are played by this program over real connections. They
// store nothing, and copy a block in no time, so the figures are the namenode's own.

#include <unistd.h>

#include <deque>
#include <iostream>
#include <random>
#include <ranges>

#include "common/background.h"
#include "common/home.h"
#include "common/rpc/client.h"
#include "common/rpc/protocols.h"
#include "common/rpc/server.h"
#include "common/text.h"
#include "namenode/blocks/block_table.h"
#include "namenode/store/store.h"
#include "tests/cluster/test_cluster.h"

namespace dassie::test {
namespace {

using namespace std::chrono_literals;
using namenode::NodeNumber;

constexpr size_t kReplication = 3;
constexpr uint64_t kBlockBytes = 128 * kMiB;
constexpr size_t kBlocksPerFile = 8;
constexpr size_t kReplicasPerReport = 1000;
constexpr uint32_t kNodesPerRack = 20;
/// A heartbeat waits for the commit under way, so one thread for all nodes would let them seem
/// dead.
constexpr ptrdiff_t kNodesPerThread = 10;
constexpr Duration kDeadAfter = 10s;
constexpr Duration kPatience = 30min;

struct Node {
  proto::Datanode info;
  std::vector<uint64_t> blocks;
  std::unique_ptr<rpc::Client> link;
  std::atomic<uint64_t> registration = 0;
  std::atomic<uint64_t> serial = 0;
  std::atomic<bool> is_lost = false;
};

proto::Datanode describe(NodeNumber number, uint16_t rpc_port) {
  proto::Datanode info;
  proto::DatanodeId& id = *info.mutable_id();
  id.set_ip(net::kLoopback);
  id.set_host_name("localhost");
  id.set_uuid(fmt::format("{:032}", number));
  id.set_transfer_port(number);  // Nothing connects to it.
  id.set_web_port(0);
  id.set_rpc_port(rpc_port);
  info.set_rack(fmt::format("/rack-{}", number / kNodesPerRack));
  info.set_remaining(kBlockBytes * kMiB);
  return info;
}

/// Writes the blocks into the store with the namenode's own code, but without their files.
void load(const Home& home, std::vector<Node>& nodes, uint64_t block_count) {
  namenode::Store store(home.root() / "namenode/store", 128 * kMiB);
  Config config = home.config();
  config.set("dassie.namenode.datanode-dead-after", "1d");
  namenode::Cluster cluster(config, "", "");
  for (NodeNumber number = 1; number <= nodes.size(); ++number)
    cluster.datanodes.heard_from(number, nodes[number - 1].info, 0);
  const std::string nobody;
  const std::vector<std::string> no_groups;
  const namenode::Caller caller{nobody, no_groups, nobody};
  std::mt19937_64 random(block_count);
  for (uint64_t made = 0; made < block_count;) {
    const auto view = store.view();
    namenode::Transaction changes(*view);
    namenode::WriteContext context{{changes, cluster, caller, 0}, changes};
    for (NodeNumber number = 1; made == 0 && number <= nodes.size(); ++number)
      changes.put(namenode::keys::node(number), nodes[number - 1].info);
    for (const uint64_t end = std::min(block_count, made + 2000); made < end; ++made) {
      namenode::BlockRecord block;
      block.set_id(context.next_serial());
      block.set_stamp(block.id());
      block.set_file_id(namenode::kRootId + 1 + made / kBlocksPerFile);
      block.set_offset(made % kBlocksPerFile * kBlockBytes);
      block.set_length(kBlockBytes);
      block.set_replication(kReplication);
      namenode::NodeSet holders;
      while (holders.size() < kReplication ||
             *holders.begin() / kNodesPerRack == *holders.rbegin() / kNodesPerRack) {
        if (holders.size() == kReplication) holders.clear();
        holders.insert(1 + random() % nodes.size());
      }
      namenode::set_locations(block, {holders.begin(), holders.end()});
      for (const NodeNumber number : holders) nodes[number - 1].blocks.push_back(block.id());
      namenode::save_block(context, block);
    }
    store.commit(changes.changes());
  }
}

void send_heartbeat(Node& node) {
  proto::HeartbeatRequest request;
  *request.mutable_node() = node.info;
  request.set_pool("");
  const auto reply = node.link->call(membership_protocol::kHeartbeat, request);
  node.serial = reply.serial();
  node.registration = reply.registration();
}

void send_report(const Node& node, rpc::Client& link) {
  for (size_t first = 0, next_id = 0; first <= node.blocks.size(); first += kReplicasPerReport) {
    const size_t end = std::min(first + kReplicasPerReport, node.blocks.size());
    proto::ReportRequest request;
    request.set_uuid(node.info.id().uuid());
    request.set_serial(node.serial);
    request.set_registration(node.registration);
    request.set_first_id(next_id);
    request.set_last_id(end - first < kReplicasPerReport ? UINT64_MAX : node.blocks[end - 1]);
    for (size_t index = first; index < end; ++index) {
      proto::Replica& replica = *request.add_replicas();
      replica.set_block_id(node.blocks[index]);
      replica.set_stamp(node.blocks[index]);
      replica.set_length(kBlockBytes);
      replica.set_finalized(true);
    }
    const auto reply = link.call(membership_protocol::kReport, request);
    ensure(reply.held() == 0 && !reply.has_undecided(), "the namenode knows every replica");
    next_id = reply.last_id() + 1;
  }
}

/// Prints what a process spends on each phase.
class Meter {
 public:
  explicit Meter(std::string process_id) : folder_("/proc/" + std::move(process_id)) {}

  void measure(const std::string& phase, const std::function<void()>& work) const {
    const double cpu_before = cpu_seconds();
    const Instant start = SteadyClock::now();
    work();
    const std::chrono::duration<double> wall = SteadyClock::now() - start;
    const std::string status = read_file(folder_ + "/status");
    const uint64_t peak_kib =
        std::stoull(status.substr(status.find("VmHWM:") + std::strlen("VmHWM:")));
    fmt::print("{}: {:.1f} s, {:.2f} s of CPU, {} MiB at most so far\n", phase, wall.count(),
               cpu_seconds() - cpu_before, peak_kib / kKiB);
    std::fflush(stdout);
  }

  void wait_until_calm() const {
    for (double before = -1; cpu_seconds() - before > 0.3; std::this_thread::sleep_for(1s))
      before = cpu_seconds();
  }

 private:
  double cpu_seconds() const {
    constexpr size_t kUserField = 13;
    const std::string stat = read_file(folder_ + "/stat");
    const std::vector<std::string_view> fields = split(stat, ' ');
    const auto ticks =
        *parse_integer<int>(fields[kUserField]) + *parse_integer<int>(fields[kUserField + 1]);
    return ticks / static_cast<double>(::sysconf(_SC_CLK_TCK));
  }

  std::string folder_;
};

void wait_for(const std::function<bool()>& condition, std::string_view what) {
  if (!eventually(condition, kPatience)) fail(ErrorKind::kIo, "{} has not happened", what);
}

void simulate(size_t node_count, uint64_t block_count) {
  const Sandbox sandbox;
  const Home home(sandbox.home());
  const uint16_t port = net::Listener::on_loopback(0).port();
  Config settings;
  settings.set(kDefaultFsKey, fmt::format("hdfs://localhost:{}", port));
  settings.set("dassie.namenode.datanode-dead-after", fmt::format("{}ms", kDeadAfter.count()));
  write_file(home.user_settings() / "core-site.xml", settings.to_xml());
  sandbox.output_of("dassie format");
  const std::string secret = read_secret(home.config());

  std::atomic<uint64_t> copies = 0;
  rpc::Service service(replica_protocol::kProtocol);
  service.on(replica_protocol::kReplicate,
             [&](const rpc::CallPtr& call, const proto::ReplicateRequest&) {
               ++copies;
               call->reply(proto::Empty());
             });
  net::Listener listener = net::Listener::on_loopback(0);
  const rpc::ClientOptions to_namenode{.server = {net::kLoopback, port},
                                       .protocol = membership_protocol::kProtocol,
                                       .secret = secret};
  std::vector<Node> nodes(node_count);
  for (NodeNumber number = 1; number <= node_count; ++number) {
    nodes[number - 1].info = describe(number, listener.port());
    nodes[number - 1].link = std::make_unique<rpc::Client>(to_namenode);
  }
  const rpc::Server datanodes(std::move(listener), {service}, secret);
  load(home, nodes, block_count);
  fmt::print("{} datanodes and {} blocks, in a store of {}", node_count, block_count,
             sandbox.output_of("du -sh $DASSIE_HOME/namenode | cut -f1"));

  const auto namenode = sandbox.start("echo -n $$; exec dassie namenode");
  wait_for([&] { return !namenode->out().empty(); }, "the start");
  const Meter meter(namenode->out());
  meter.measure("Start, until it serves", [&] {
    wait_for([&] { return namenode->err().contains("serving"); }, "the start");
  });
  std::deque<Periodic> heartbeats;
  for (const auto group : std::views::chunk(nodes, kNodesPerThread)) {
    heartbeats.emplace_back("sending heartbeats", 1s, [group] {
      for (Node& node : group) {
        if (!node.is_lost) send_heartbeat(node);
      }
    });
  }
  const auto has_joined = [](const Node& node) { return node.registration != 0; };
  wait_for([&] { return std::ranges::all_of(nodes, has_joined); }, "the last registration");
  meter.measure("Checking all blocks after the start", [&] { meter.wait_until_calm(); });
  meter.measure("Heartbeats alone", [&] { std::this_thread::sleep_for(node_count * 20ms); });
  meter.measure("A report from every datanode", [&] {
    rpc::Client link(to_namenode);
    for (const Node& node : nodes) send_report(node, link);
  });

  ensure(copies == 0, "nothing is copied in a healthy cluster");
  nodes.front().is_lost = true;
  std::this_thread::sleep_for(kDeadAfter - 1s);
  const size_t lost = nodes.front().blocks.size();
  rpc::Client client({.server = to_namenode.server, .protocol = client_protocol::kProtocol});
  meter.measure(fmt::format("Replacing the {} replicas of a dead datanode", lost), [&] {
    wait_for(
        [&] {
          return copies >= lost &&
                 client.call(client_protocol::kGetFsStats, {}).under_replicated_blocks() == 0;
        },
        "the repair");
  });
  ensure(copies == lost, "each lost replica is made once");
}

}  // namespace
}  // namespace dassie::test

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::invalid_argument("usage: simulate DATANODES BLOCKS");

    dassie::test::simulate(std::stoull(argv[1]), std::stoull(argv[2]));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
