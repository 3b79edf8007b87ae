#include <dassie/file_system.h>

#include "common/error.h"

namespace dassie {
namespace {

[[noreturn]] void lacks(std::string_view feature, const std::string& path) {
  fail(ErrorKind::kUnsupported, "{} is not in HDFS, so it has no {}", path, feature);
}

}  // namespace

bool FileSystem::is_closed(const std::string& /*path*/) { return true; }

bool FileSystem::recover_lease(const std::string& path) { lacks("lease", path); }

std::vector<BlockLocation> FileSystem::locate(const std::string& path) { lacks("blocks", path); }

void FileSystem::set_replication(const std::string& path, uint32_t /*replication*/) {
  lacks("replicas", path);
}

void FileSystem::set_quotas(const std::string& path, std::optional<uint64_t> /*names*/,
                            std::optional<uint64_t> /*space*/) {
  lacks("quotas", path);
}

void FileSystem::concat(const std::string& target, const std::vector<std::string>& /*sources*/) {
  lacks("blocks to join", target);
}

FileChecksum FileSystem::checksum(const std::string& path) { lacks("checksum", path); }

std::vector<AclEntry> FileSystem::acl(const std::string& path) { lacks("ACL", path); }

void FileSystem::change_acl(const std::string& path, AclChange /*change*/,
                            const std::vector<AclEntry>& /*entries*/) {
  lacks("ACL", path);
}

Xattrs FileSystem::xattrs(const std::string& path, const std::vector<std::string>& /*names*/) {
  lacks("extended attributes", path);
}

void FileSystem::set_xattr(const std::string& path, const std::string& /*name*/,
                           const std::string& /*value*/) {
  lacks("extended attributes", path);
}

void FileSystem::remove_xattr(const std::string& path, const std::string& /*name*/) {
  lacks("extended attributes", path);
}

std::chrono::minutes FileSystem::trash_interval() { return {}; }

void FileSystem::move_to_trash(const std::string& source, const std::string& /*target*/) {
  lacks("trash", source);
}

}  // namespace dassie
