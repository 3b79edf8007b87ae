#pragma once

#include <dassie/client.h>

namespace dassie {

/// Visits what Client::glob() returns, in that order. Without braces in the pattern it holds only
/// the names of matching directories, and so may meet what `visit` has added.
void visit_matches(Client& client, std::string_view pattern,
                   const std::function<void(Entry)>& visit);

}  // namespace dassie
