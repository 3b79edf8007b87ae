// Command lines in Hadoop's style, where options are words after one dash.
#pragma once

#include <dassie/config.h>

#include <deque>
#include <string>

namespace dassie {

using Arguments = std::deque<std::string>;

std::string take_front(Arguments& arguments);

/// Takes an option and its value off the front, and returns the value. Throws kUsage without one.
std::string take_option_value(Arguments& arguments);

/// If the arguments start with -D, -fs or -conf, takes that option off and applies it.
bool take_setting(Arguments& arguments, Config& config);
/// Takes all such options off the front, and returns `config` with them applied.
Config take_settings(Arguments& arguments, Config config = Config::load());

}  // namespace dassie
