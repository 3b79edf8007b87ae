#include "web/settings.h"

#include <sys/stat.h>
#include <unistd.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "common/error.h"
#include "common/home.h"
#include "common/shared_settings.h"
#include "common/text.h"
#include "common/user.h"
#include "web/guard.h"
#include "web/web.h"

namespace dassie::web {

namespace {

struct stat secret_file_status(const Config& config) {
  const std::string file = config.get(kSecretFileKey, "");
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) fail_errno("cannot examine the secret, {}", file);
  return status;
}

}  // namespace

net::Endpoint address_in(const Config& config) {
  return net::Endpoint::parse(config.get(kAddressKey, "localhost"), kDefaultPort);
}

Settings::Settings(Config all, net::Endpoint namenode_address, net::Endpoint own_address)
    : config(std::move(all)),
      namenode(std::move(namenode_address)),
      address(std::move(own_address)),
      datanode_silent_after(datanode_silent_after_in(config)) {
  if (secret_file_status(config).st_uid != ::geteuid()) {
    fail(
        ErrorKind::kAccessDenied,
        "the web role must run as the owner of the cluster's secret, or all its visitors would act "
        "as {}",
        login_name());
  }
  const std::string names = boost::to_lower_copy(fmt::format(
      "localhost,{},{},{}", address.host, namenode.host, config.get(kHostNamesKey, "")));
  for (const std::string_view name : split(names, ','))
    host_names.insert(boost::trim_copy(std::string(name)));
}

bool Settings::is_administrator(const std::string& user) const {
  if (user == login_name() || find_user(user) == 0U) return true;
  const struct stat secret = secret_file_status(config);
  return (secret.st_mode & S_IRGRP) != 0 &&
         std::ranges::count(groups_of(user), group_name(secret.st_gid)) > 0;
}

}  // namespace dassie::web
