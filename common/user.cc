#include "common/user.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <mutex>

namespace dassie {
namespace {

/// Guards the C library's static result buffers.
std::mutex database_mutex;

}  // namespace

std::string user_name(uid_t uid) {
  const std::scoped_lock lock(database_mutex);
  const passwd* entry = ::getpwuid(uid);
  return entry ? entry->pw_name : std::to_string(uid);
}

std::string group_name(gid_t gid) {
  const std::scoped_lock lock(database_mutex);
  const group* entry = ::getgrgid(gid);
  return entry ? entry->gr_name : std::to_string(gid);
}

std::optional<uid_t> find_user(const std::string& name) {
  const std::scoped_lock lock(database_mutex);
  const passwd* entry = ::getpwnam(name.c_str());
  return entry ? std::optional(entry->pw_uid) : std::nullopt;
}

std::optional<gid_t> find_group(const std::string& name) {
  const std::scoped_lock lock(database_mutex);
  const group* entry = ::getgrnam(name.c_str());
  return entry ? std::optional(entry->gr_gid) : std::nullopt;
}

std::string login_name() { return user_name(::geteuid()); }

std::vector<std::string> groups_of(const std::string& user) {
  std::vector<gid_t> ids;
  {
    const std::scoped_lock lock(database_mutex);
    const passwd* entry = ::getpwnam(user.c_str());
    if (!entry) return {};
    int count = 0;
    while (::getgrouplist(user.c_str(), entry->pw_gid, ids.data(), &count) < 0) ids.resize(count);
    ids.resize(count);
  }
  std::vector<std::string> names;
  names.reserve(ids.size());
  for (const gid_t id : ids) names.push_back(group_name(id));
  return names;
}

}  // namespace dassie
