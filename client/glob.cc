#include "client/glob.h"

#include <algorithm>

#include "client/pattern.h"
#include "client/uri.h"
#include "common/error.h"
#include "common/text.h"

namespace dassie {
namespace {

using Visit = std::function<void(Entry)>;

/// Visits what the rest of a pattern matches below a path, which need not exist.
void visit_below(const Path& start, std::span<const std::string_view> names, const Visit& visit) {
  Path path = start;
  for (; !names.empty() && !has_wildcard(names.front()); names = names.subspan(1)) {
    path = path / unescape(names.front());
  }
  auto status = path.fs().status(path.absolute());
  if (!status) return;
  if (names.empty()) {
    visit({path, *std::move(status)});
    return;
  }
  if (!status->is_directory) return;

  const std::string pattern(names.front());
  std::vector<std::string> directories;
  path.fs().list(path.absolute(), Locations::kOmit, [&](FileStatus child) {
    if (!matches(pattern, child.name)) return;
    if (names.size() == 1) {
      Path match = path / child.name;
      visit({std::move(match), std::move(child)});
    } else if (child.is_directory) {
      directories.push_back(child.name + '/');
    }
  });
  // As whole paths sort: a-b/x comes before a/x.
  std::ranges::sort(directories);
  for (std::string& name : directories) {
    name.pop_back();
    visit_below(path / name, names.subspan(1), visit);
  }
}

void visit_without_braces(Client& client, const std::string& pattern, const Visit& visit) {
  const std::string shown = client.path(pattern).shown();
  const Uri uri = Uri::parse(shown);
  const std::vector<std::string_view> names = split(uri.path, '/');
  // The names before the first wildcard are resolved as a whole, since they may include "..".
  const auto first_wildcard = std::ranges::find_if(names, has_wildcard);
  const size_t literal_end =
      first_wildcard == names.end() ? shown.size() : first_wildcard->data() - shown.data();
  visit_below(client.path(literal_end == 0 ? "." : unescape(shown.substr(0, literal_end))),
              {first_wildcard, names.end()}, visit);
}

}  // namespace

std::vector<Entry> Client::glob(std::string_view pattern) {
  std::vector<Entry> found;
  for (const std::string& plain : expand_braces(pattern))
    visit_without_braces(*this, plain, [&](Entry entry) { found.push_back(std::move(entry)); });
  const auto place = [](const Entry& entry) {
    return std::pair<const FileSystem*, std::string_view>(&entry.path.fs(), entry.path.absolute());
  };
  std::ranges::sort(found, {}, place);
  found.erase(std::ranges::unique(found, {}, place).begin(), found.end());
  return found;
}

void visit_matches(Client& client, std::string_view pattern, const Visit& visit) {
  if (const auto alternatives = expand_braces(pattern); alternatives.size() == 1) {
    visit_without_braces(client, alternatives.front(), visit);
    return;
  }
  for (Entry& entry : client.glob(pattern)) visit(std::move(entry));
}

}  // namespace dassie
