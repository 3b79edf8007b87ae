#pragma once

#include <dassie/file_system.h>

#include "client/hdfs/session.h"
#include "web/http/exchange.h"
#include "web/http/url.h"
#include "web/settings.h"

namespace dassie::web {

/// A request that has been let in, and the file system as the one who made it may use it. Nothing
/// is shared between requests, so none can act under another's name or lease.
class Visit {
 public:
  Visit(const Settings& role_settings, Exchange& served, Url requested);

  const std::string& user() const { return user_; }

  /// No umask applies but the one given here.
  std::unique_ptr<FileSystem> connect(uint32_t umask = 0) const;
  /// For what FileSystem leaves out or words differently.
  template <class Request, class Reply>
  Reply ask(rpc::Method<Request, Reply> method, const Request& request) {
    if (!session_) session_.emplace(settings.config, settings.namenode, user_);
    return session_->call(method, request);
  }

  /// These throw kNotFound.
  proto::FileStatus status_of(const std::string& path);
  proto::ListingReply::Page list(const std::string& path, const std::string& after);

  proto::LocatedBlocks locate(const std::string& path, uint64_t offset, uint64_t length);

  const Settings& settings;
  Exchange& exchange;
  const Url url;

 private:
  std::string user_;
  std::optional<hdfs::Session> session_;
};

/// The HDFS path that follows a prefix in a URL's path; nothing if the prefix is not there.
std::optional<std::string> path_below(std::string_view prefix, const Url& url);

/// Drops the bytes that are not UTF-8, which JSON cannot hold.
std::string only_utf8(const std::string& text);

}  // namespace dassie::web
