#include "web/webhdfs/webhdfs.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/json/serialize.hpp>

#include "web/webhdfs/call.h"

namespace dassie::web::webhdfs {
namespace {

std::map<std::string_view, Operation> all_operations() {
  std::map<std::string_view, Operation> all;
  for (const auto list : {attribute_operations, block_operations, change_operations,
                          cluster_operations, data_operations, status_operations}) {
    for (const Operation& operation : list()) all.emplace(operation.name, operation);
  }
  return all;
}

}  // namespace

void serve(Visit& visit, const std::string& path) {
  static const auto operations = all_operations();
  const Call call{visit, visit.url, path};
  const std::string name = boost::to_upper_copy(call.required("op"));
  const auto found = operations.find(name);
  // Hadoop's client falls back on older operations when it sees the start of this message.
  if (found == operations.end()) {
    fail(ErrorKind::kUsage, R"(Invalid value for webhdfs parameter "op": Dassie has no {})", name);
  }
  const Operation& operation = found->second;
  if (operation.method != visit.exchange.method())
    fail(ErrorKind::kUsage, "{} needs the HTTP method {}", name, operation.method);
  operation.run(call);
  if (!visit.exchange.has_sent_head()) visit.exchange.answer_with({.content_type = kBytes}, "");
}

Status status_of(const std::exception& error) {
  switch (kind_of(error)) {
    case ErrorKind::kNotFound:
      return Status::kNotFound;
    case ErrorKind::kUsage:
    case ErrorKind::kInvalidArgument:
    case ErrorKind::kInvalidPath:
    case ErrorKind::kUnsupported:
      return Status::kBadRequest;
    case ErrorKind::kUnreachable:
      return Status::kUnavailable;
    default:
      return Status::kForbidden;  // Hadoop's answer to any other IOException.
  }
}

void refuse(Exchange& exchange, const std::exception& error) {
  const std::string_view java_class = kind_of(error) == ErrorKind::kUsage
                                          ? "java.lang.IllegalArgumentException"
                                          : java_class_of(kind_of(error));
  json::object body;
  body["RemoteException"] = {{"exception", java_class.substr(java_class.find_last_of(".$") + 1)},
                             {"javaClassName", java_class},
                             {"message", only_utf8(error.what())}};
  exchange.answer_with({status_of(error), kJson}, json::serialize(body));
}

}  // namespace dassie::web::webhdfs
