// `dassie getconf`.

#include "common/home.h"
#include "common/rpc/protocols.h"
#include "shell/dassie/addresses.h"
#include "shell/dassie/admin/commands.h"
#include "shell/dassie/admin/console.h"

namespace dassie::shell {
namespace {

std::string value_of(const Config& config, const std::string& key) {
  if (const auto value = config.find(key)) return *value;
  if (key == kDefaultFsKey) return file_system_uri(config);
  if (key != "dfs.blocksize" && key != "dfs.replication") {
    fail(ErrorKind::kNotFound, "{} is not set; the manual's page on configuration has the defaults",
         key);
  }
  const auto defaults =
      Console(config, "/").session().call(client_protocol::kGetServerDefaults, {}).defaults();
  return std::to_string(key == "dfs.blocksize" ? defaults.block_size() : defaults.replication());
}

}  // namespace

int getconf(Arguments arguments) {
  const Config config = take_settings(arguments);
  if (arguments == Arguments{"-namenodes"}) {
    fmt::print("{}\n", namenode_address(config).host);
  } else if (arguments == Arguments{"-nnRpcAddresses"}) {
    fmt::print("{}\n", namenode_address(config).to_string());
  } else if (arguments.size() == 2 && arguments.front() == "-confKey") {
    fmt::print("{}\n", value_of(config, arguments.back()));
  } else {
    fail(ErrorKind::kUsage, "usage: dassie getconf -confKey KEY | -namenodes | -nnRpcAddresses");
  }
  return 0;
}

}  // namespace dassie::shell
