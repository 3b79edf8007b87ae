// The operations that say where a file's blocks are.
#include "common/transfer/names.h"
#include "web/webhdfs/call.h"

namespace dassie::web::webhdfs {
namespace {

LocatedBlocks locate(const Call& call) {
  return call.visit.locate(call.path, call.url.number("offset", 0).value_or(0),
                           call.url.number("length", 0).value_or(INT64_MAX));
}

json::array storage_types(const LocatedBlock& block) {
  json::array types(block.nodes_size(), "DISK");
  return types;
}

void get_locations(const Call& call) {
  const LocatedBlocks located = locate(call);
  json::array blocks;
  for (const LocatedBlock& block : located.blocks()) {
    json::array hosts;
    json::array names;
    json::array places;
    for (const Datanode& node : block.nodes()) {
      const std::string address = transfer::transfer_address(node).to_string();
      hosts.emplace_back(node.id().host_name());
      names.emplace_back(address);
      places.emplace_back(node.rack() + "/" + address);
    }
    blocks.push_back({{"cachedHosts", json::array()},
                      {"corrupt", block.corrupt()},
                      {"hosts", hosts},
                      {"length", block.block().length()},
                      {"names", names},
                      {"offset", block.offset()},
                      {"storageTypes", storage_types(block)},
                      {"topologyPaths", places}});
  }
  json::object locations;
  locations["BlockLocation"] = std::move(blocks);
  call.answer("BlockLocations", std::move(locations));
}

json::value to_json(const Datanode& node) {
  return {{"adminState", "NORMAL"},
          {"capacity", node.capacity()},
          {"dfsUsed", node.used()},
          {"hostName", node.id().host_name()},
          {"infoPort", node.id().web_port()},
          {"ipAddr", node.id().ip()},
          {"ipcPort", node.id().rpc_port()},
          {"lastUpdate", node.last_contact_ms()},
          {"name", transfer::transfer_address(node).to_string()},
          {"networkLocation", node.rack()},
          {"remaining", node.remaining()},
          {"storageID", node.id().uuid()},
          {"xferPort", node.id().transfer_port()}};
}

json::value to_json(const LocatedBlock& block) {
  json::array nodes;
  for (const Datanode& node : block.nodes()) nodes.push_back(to_json(node));
  // An empty one: a client of WebHDFS never talks to a datanode.
  json::object token;
  token["urlString"] = "AAAAAA";
  return {{"block",
           {{"blockId", block.block().id()},
            {"blockPoolId", block.block().pool()},
            {"generationStamp", block.block().stamp()},
            {"numBytes", block.block().length()}}},
          {"blockToken", token},
          {"cachedLocations", json::array()},
          {"isCorrupt", block.corrupt()},
          {"locations", nodes},
          {"startOffset", block.offset()},
          {"storageTypes", storage_types(block)}};
}

/// What Hadoop's client asks for before release 3.4.
void get_located_blocks(const Call& call) {
  const LocatedBlocks located = locate(call);
  json::array blocks;
  for (const LocatedBlock& block : located.blocks()) blocks.push_back(to_json(block));
  call.answer("LocatedBlocks",
              {{"fileLength", located.file_length()},
               {"isLastBlockComplete", located.last_block_complete()},
               {"isUnderConstruction", located.under_construction()},
               {"lastLocatedBlock",
                located.has_last_block() ? to_json(located.last_block()) : json::value()},
               {"locatedBlocks", blocks}});
}

}  // namespace

Operations block_operations() {
  return {{"GET", "GETFILEBLOCKLOCATIONS", get_locations},
          {"GET", "GET_BLOCK_LOCATIONS", get_located_blocks}};
}

}  // namespace dassie::web::webhdfs
