#pragma once

#include <boost/json/value.hpp>

#include "web/visit.h"

namespace dassie::web::webhdfs {

namespace json = boost::json;
using namespace client_protocol;

/// An operation on a path. A getter throws kUsage, naming the parameter, if its value is malformed.
struct Call {
  std::string required(std::string_view name) const;
  bool flag(std::string_view name, bool fallback) const;
  std::optional<uint32_t> mode(std::string_view name) const;
  /// The words of a list with commas, in upper case. Each must be among `known`.
  std::set<std::string> choices(std::string_view name, const std::set<std::string>& known) const;

  /// A request of any type whose first field is the path.
  template <class Request>
  Request about() const {
    Request request;
    request.set_path(path);
    return request;
  }

  /// Answers with an object of one member.
  void answer(std::string_view key, json::value value) const;

  Visit& visit;
  const Url& url;
  std::string path;
};

struct Operation {
  std::string_view method;
  std::string_view name;
  /// If it does not answer, the answer is an empty success.
  void (*run)(const Call&);
};

using Operations = std::vector<Operation>;

Operations attribute_operations();
Operations block_operations();
Operations change_operations();
Operations cluster_operations();
Operations data_operations();
Operations status_operations();

/// A new path's mode, as FileSystem takes it. The client has applied its own umask to `permission`,
/// but a default ACL works on `unmaskedpermission`.
struct NewMode {
  NewMode(const Call& call, uint32_t fallback);

  uint32_t unmasked;
  uint32_t umask;
};

}  // namespace dassie::web::webhdfs
