#include "client/uri.h"

#include <fmt/format.h>

#include "common/text.h"

namespace dassie {

Uri Uri::parse(std::string_view text) {
  const size_t colon = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789");
  if (colon == 0 || colon == std::string_view::npos || !text.substr(colon).starts_with(":/")) {
    return {.path = text};
  }
  Uri uri{.scheme = text.substr(0, colon)};
  size_t path_start = colon + 1;
  if (text.substr(path_start).starts_with("//")) {
    const size_t authority_start = path_start + 2;
    path_start = std::min(text.find('/', authority_start), text.size());
    uri.authority = text.substr(authority_start, path_start - authority_start);
  }
  uri.prefix = text.substr(0, path_start);
  uri.path = path_start < text.size() ? text.substr(path_start) : "/";
  return uri;
}

std::string normalize(std::string_view path, DotDot dot_dot) {
  const bool is_absolute = path.starts_with('/');
  std::vector<std::string_view> names;
  for (const std::string_view name : split(path, '/')) {
    const bool goes_up = name == ".." && dot_dot == DotDot::kResolve;
    if (goes_up && !names.empty() && names.back() != "..") {
      names.pop_back();
    } else if (name != "." && !(goes_up && is_absolute)) {
      names.push_back(name);
    }
  }
  if (names.empty() && !is_absolute) return ".";
  return fmt::format("{}{}", is_absolute ? "/" : "", fmt::join(names, "/"));
}

}  // namespace dassie
