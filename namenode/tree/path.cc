#include "namenode/tree/path.h"

#include <algorithm>
#include <boost/locale/utf.hpp>

#include "common/text.h"

namespace dassie::namenode {
namespace {

bool is_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (const auto* position = text.begin(); position != text.end();) {
    const utf::code_point point = utf::utf_traits<char>::decode(position, text.end());
    if (point == utf::illegal || point == utf::incomplete) return false;
  }
  return true;
}

/// Why a path is not valid, or nothing.
std::string_view flaw_in(std::string_view text, const std::vector<std::string_view>& names) {
  if (!text.starts_with('/')) return "it is not absolute";
  if (text.contains("//")) return "it has an empty name";
  if (text.contains(':')) return "HDFS allows no colon in a name";
  if (!is_utf8(text)) return "it is not UTF-8";
  const auto is_dots = [](std::string_view name) { return name == "." || name == ".."; };
  if (std::ranges::any_of(names, is_dots)) return "it has . or .. as a name";
  return {};
}

/// The names that a path stands for. /.reserved/raw is the root, since nothing is encrypted, and
/// /.reserved/.inodes/ID is that inode's path, with all the permission checks on the way to it.
std::vector<std::string> expand(const View& view, std::span<const std::string_view> names) {
  std::vector<std::string> expanded;
  const bool is_reserved = names.size() >= 2 && names[0] == kReservedName;
  if (is_reserved && names[1] == "raw") {
    names = names.subspan(2);
  } else if (is_reserved && names[1] == ".inodes" && names.size() >= 3) {
    const auto id = parse_integer<InodeId>(names[2]);
    const auto path = id && *id != kNoParent ? Path::of_inode(view, *id) : std::nullopt;
    if (!path) fail(ErrorKind::kNotFound, "File does not exist: no inode has the id {}", names[2]);
    expanded = path->names();
    names = names.subspan(3);
  }
  expanded.insert(expanded.end(), names.begin(), names.end());
  return expanded;
}

}  // namespace

Path::Path(const View& view, std::string_view text) {
  const std::vector<std::string_view> names = split(text, '/');
  if (const std::string_view flaw = flaw_in(text, names); !flaw.empty()) {
    fail(ErrorKind::kInvalidPath, "Invalid path {}: {}", text, flaw);
  }
  names_ = expand(view, names);

  entries_.reserve(std::min(names_.size(), kDeepestPath) + 1);
  std::string key = keys::entry(kNoParent, "");
  for (size_t depth = 0;; ++depth) {
    const bool is_last = depth == names_.size();
    const auto value = is_last ? view.get(key) : view.get_hot(key);
    if (!value) break;
    const Inode& found = entries_.emplace_back(std::move(key), decode<Inode>(*value)).inode;
    if (is_last || !found.is_directory()) break;
    key = keys::entry(found.id(), names_[depth]);
  }
  if (entries_.empty()) fail(ErrorKind::kIo, "the namenode's store has no root directory");
}

std::optional<Path> Path::of_inode(const View& view, InodeId id) {
  Path path;
  while (id != kNoParent) {
    const bool is_above = !path.entries_.empty();
    auto key = is_above ? view.get_hot(keys::link(id)) : view.get(keys::link(id));
    if (!key) return std::nullopt;
    const auto value = is_above ? view.get_hot(*key) : view.get(*key);
    if (!value) return std::nullopt;
    id = keys::parent_in_entry(*key);
    if (id != kNoParent) path.names_.emplace_back(keys::name_in_entry(*key));
    path.entries_.push_back({*std::move(key), decode<Inode>(*value)});
  }
  std::ranges::reverse(path.names_);
  std::ranges::reverse(path.entries_);
  return path;
}

bool Path::contains(const Path& other) const {
  return std::ranges::mismatch(names_, other.names_).in1 == names_.end();
}

const Inode& Path::inode() const {
  if (!exists()) fail(ErrorKind::kNotFound, "File does not exist: {}", text());
  return entries_.back().inode;
}

const Inode& Path::file() const {
  if (inode().is_directory()) fail(ErrorKind::kNotFound, "Path is not a file: {}", text());
  return inode();
}

std::string Path::text(size_t depth) const {
  std::string joined;
  for (size_t index = 0; index < std::min(depth, names_.size()); ++index) {
    joined.append("/").append(names_[index]);
  }
  return joined.empty() ? "/" : joined;
}

}  // namespace dassie::namenode
