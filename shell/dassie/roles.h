#pragma once

#include "shell/dassie/addresses.h"

namespace dassie::shell {

/// What a member writes to the launcher once it serves. Anything else is why it could not.
inline constexpr std::string_view kReady = "ready";

/// Runs a member in this process until a signal ends it. With a `launcher`, it logs to a file.
[[noreturn]] void serve(const Home& home, const Member& member, const NetworkOptions& network,
                        File launcher);

}  // namespace dassie::shell
