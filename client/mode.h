// Modes and ACL entries as text.
#pragma once

#include <dassie/file_system.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/mode_bits.h"

namespace dassie {

/// What chmod takes: octal digits, or clauses such as "u+x,go-w".
class ModeChange {
 public:
  static std::optional<ModeChange> parse(std::string_view text);

  uint32_t apply(uint32_t mode, bool is_directory) const;

 private:
  struct Clause {
    uint32_t scope;  // The bits that it may change.
    char operation;
    uint32_t bits;
    bool conditional_execute;
  };

  static std::optional<Clause> parse_clause(std::string_view text);

  std::vector<Clause> clauses_;
};

/// Such as "r-x".
std::string access_text(uint32_t access);
/// Such as "rwxr-xr-t".
std::string mode_text(uint32_t mode);

enum class AclSyntax { kWithAccess, kWithoutAccess };

/// Parses a list such as "user:ada:r-x,default:group::r--". Throws kUsage.
std::vector<AclEntry> parse_acl(std::string_view text, AclSyntax syntax);
std::string acl_entry_text(const AclEntry& entry);

}  // namespace dassie
