#include "web/visit.h"

#include <boost/locale/encoding_utf.hpp>

#include "client/hdfs/hdfs.h"
#include "client/uri.h"

namespace dassie::web {

Visit::Visit(const Settings& role_settings, Exchange& served, Url requested)
    : settings(role_settings), exchange(served), url(std::move(requested)) {
  const net::Visitor& peer = exchange.peer();
  // A browser names nobody.
  const std::string nameless =
      peer.uid ? "" : settings.config.get("hadoop.http.staticuser.user", "");
  user_ = peer.name_for(url.find("doas").value_or(url.find("user.name").value_or(nameless)));
}

std::unique_ptr<FileSystem> Visit::connect(uint32_t umask) const {
  Config config = settings.config;
  config.set("fs.permissions.umask-mode", fmt::format("{:03o}", umask));
  return hdfs::connect(config, settings.namenode, user_);
}

proto::FileStatus Visit::status_of(const std::string& path) {
  const proto::StatusReply reply = ask(client_protocol::kGetFileInfo, hdfs::path_request(path));
  if (!reply.has_status()) fail(ErrorKind::kNotFound, "File does not exist: {}", path);
  return reply.status();
}

proto::ListingReply::Page Visit::list(const std::string& path, const std::string& after) {
  proto::ListingRequest request;
  request.set_path(path);
  request.set_start_after(after);
  request.set_with_locations(false);
  proto::ListingReply reply = ask(client_protocol::kGetListing, request);
  if (!reply.has_page()) fail(ErrorKind::kNotFound, "File {} does not exist.", path);
  return std::move(*reply.mutable_page());
}

proto::LocatedBlocks Visit::locate(const std::string& path, uint64_t offset, uint64_t length) {
  proto::LocationsRequest request;
  request.set_path(path);
  request.set_offset(offset);
  request.set_length(length);
  return ask(client_protocol::kGetBlockLocations, request).locations();
}

std::optional<std::string> path_below(std::string_view prefix, const Url& url) {
  const std::string whole = url.path + '/';
  if (!whole.starts_with(std::string(prefix) + '/')) return std::nullopt;
  // The namenode refuses what is left of "..".
  return normalize(std::string_view(whole).substr(prefix.size()), DotDot::kKeep);
}

std::string only_utf8(const std::string& text) {
  return boost::locale::conv::utf_to_utf<char>(text);
}

}  // namespace dassie::web
