#pragma once

#include <string_view>

namespace dassie::rpc {

enum class Access {
  kAnyone,
  kSecretHolders,  ///< Both ends prove that they hold the cluster's secret before any call.
};

struct Protocol {
  std::string_view name;
  Access access = Access::kAnyone;
};

/// Ties a method's name to its messages, for client and server alike.
template <class Request, class Reply>
struct Method {
  std::string_view name;
};

}  // namespace dassie::rpc
