#include "client/mode.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/split.hpp>

#include "common/error.h"
#include "common/text.h"

namespace dassie {
namespace {

constexpr uint32_t kEachDigit = 0111;
constexpr std::array<std::string_view, 4> kAclTypes{"user", "group", "mask", "other"};

/// The union of the letters' values, unless some letter has none.
std::optional<uint32_t> sum_letters(std::string_view text, std::string_view letters,
                                    std::initializer_list<uint32_t> values) {
  uint32_t sum = 0;
  for (const char letter : text) {
    const size_t index = letters.find(letter);
    if (index == std::string_view::npos) return std::nullopt;
    sum |= values.begin()[index];
  }
  return sum;
}

std::optional<AclEntry> parse_acl_entry(std::string_view text, AclSyntax syntax) {
  std::vector<std::string> fields;
  boost::split(fields, text, [](char symbol) { return symbol == ':'; });
  AclEntry entry{.is_default = fields.front() == "default" || fields.front() == "d"};
  if (entry.is_default) fields.erase(fields.begin());
  const size_t given = fields.size();
  fields.resize(3);

  const auto* type = std::ranges::find_if(kAclTypes, [&](std::string_view name) {
    return fields[0] == name || fields[0] == name.substr(0, 1);
  });
  const auto access = sum_letters(fields[2], "rwx-", {kMayRead, kMayWrite, kMayExecute, 0});
  if (given > fields.size() || type == kAclTypes.end() || !access ||
      fields[2].empty() != (syntax == AclSyntax::kWithoutAccess)) {
    return std::nullopt;
  }
  entry.type = static_cast<AclEntry::Type>(type - kAclTypes.begin());
  entry.name = fields[1];
  entry.access = *access;
  return entry;
}

}  // namespace

std::optional<ModeChange> ModeChange::parse(std::string_view text) {
  ModeChange change;
  if (const auto octal = parse_integer<uint32_t>(text, 8); octal && *octal <= kModeBits) {
    change.clauses_.push_back({kModeBits, '=', *octal, false});
    return change;
  }
  for (const std::string_view piece : split(text, ',')) {
    const auto clause = parse_clause(piece);
    if (!clause) return std::nullopt;
    change.clauses_.push_back(*clause);
  }
  return change.clauses_.empty() ? std::nullopt : std::optional(change);
}

std::optional<ModeChange::Clause> ModeChange::parse_clause(std::string_view text) {
  const size_t operation = text.find_first_of("+-=");
  if (operation == std::string_view::npos) return std::nullopt;
  const auto scope =
      sum_letters(text.substr(0, operation), "ugoa", {0700, 070, kStickyBit | 07, kModeBits});
  const std::string_view letters = text.substr(operation + 1);
  const auto bits = sum_letters(
      letters, "rwxXt", {kMayRead * kEachDigit, kMayWrite * kEachDigit, kEachDigit, 0, kStickyBit});
  if (!scope || !bits) return std::nullopt;
  return Clause{*scope == 0 ? kModeBits : *scope, text[operation], *bits, letters.contains('X')};
}

uint32_t ModeChange::apply(uint32_t mode, bool is_directory) const {
  const bool is_executable = is_directory || (mode & kEachDigit) != 0;
  for (const Clause& clause : clauses_) {
    const uint32_t bits =
        (clause.bits | (clause.conditional_execute && is_executable ? kEachDigit : 0)) &
        clause.scope;
    if (clause.operation == '=') mode &= ~clause.scope;
    mode = clause.operation == '-' ? mode & ~bits : mode | bits;
  }
  return mode;
}

std::string access_text(uint32_t access) {
  return {(access & kMayRead) != 0 ? 'r' : '-', (access & kMayWrite) != 0 ? 'w' : '-',
          (access & kMayExecute) != 0 ? 'x' : '-'};
}

std::string mode_text(uint32_t mode) {
  std::string text = access_text(mode >> 6) + access_text(mode >> 3) + access_text(mode);
  if ((mode & kStickyBit) != 0) text.back() = text.back() == 'x' ? 't' : 'T';
  return text;
}

std::vector<AclEntry> parse_acl(std::string_view text, AclSyntax syntax) {
  std::vector<AclEntry> entries;
  for (const std::string_view piece : split(text, ',')) {
    auto entry = parse_acl_entry(piece, syntax);
    if (!entry) {
      fail(ErrorKind::kUsage, "`{}' is not an ACL entry such as {}", piece,
           syntax == AclSyntax::kWithAccess ? "user:ada:r-x" : "user:ada");
    }
    entries.push_back(*std::move(entry));
  }
  if (entries.empty()) fail(ErrorKind::kUsage, "the list of ACL entries is empty");
  return entries;
}

std::string acl_entry_text(const AclEntry& entry) {
  return fmt::format("{}{}:{}:{}", entry.is_default ? "default:" : "",
                     kAclTypes.at(static_cast<size_t>(entry.type)), entry.name,
                     access_text(entry.access));
}

}  // namespace dassie
