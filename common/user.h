// The machine's user database.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace dassie {

/// The name of a user or group, or its number if it has none.
std::string user_name(uid_t uid);
std::string group_name(gid_t gid);

std::optional<uid_t> find_user(const std::string& name);
std::optional<gid_t> find_group(const std::string& name);

/// The name of the user that runs this process.
std::string login_name();

/// The groups of a user; none if the machine does not know the name.
std::vector<std::string> groups_of(const std::string& user);

}  // namespace dassie
