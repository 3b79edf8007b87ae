#include "web/http/url.h"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "common/error.h"
#include "common/text.h"

namespace dassie::web {
namespace {

namespace urls = boost::urls;

std::string decode(std::string_view text, bool plus_is_space) {
  const auto checked = urls::make_pct_string_view(text);
  if (!checked) {
    fail(ErrorKind::kUsage,
         "'{}' has a % that two hex digits do not follow; a percent sign is written %25", text);
  }
  urls::encoding_opts options;
  options.space_as_plus = plus_is_space;
  return checked->decode(options);
}

std::string encode(std::string_view text) {
  return urls::encode(text, urls::unreserved_chars + urls::grammar::lut_chars('/'));
}

}  // namespace

// In pieces, since Boost's parser refuses characters such as | that curl and browsers send bare.
Url Url::parse(std::string_view target) {
  if (!target.starts_with('/')) fail(ErrorKind::kUsage, "'{}' does not start with a slash", target);
  const size_t mark = target.find('?');
  Url url{decode(target.substr(0, mark), /*plus_is_space=*/false)};
  if (mark == std::string_view::npos) return url;
  for (const std::string_view pair : split(target.substr(mark + 1), '&')) {
    const size_t equals = pair.find('=');
    const std::string_view value = equals == std::string_view::npos ? "" : pair.substr(equals + 1);
    url.query.push_back({decode(pair.substr(0, equals), /*plus_is_space=*/true),
                         decode(value, /*plus_is_space=*/true)});
  }
  return url;
}

std::string Url::to_string() const {
  std::string text = encode(path);
  for (char separator = '?'; const auto& [name, value] : query)
    text += fmt::format("{}{}={}", std::exchange(separator, '&'), encode(name), encode(value));
  return text;
}

std::vector<std::string> Url::find_all(std::string_view name) const {
  std::vector<std::string> values;
  for (const Parameter& parameter : query) {
    if (boost::iequals(parameter.name, name) && !parameter.value.empty())
      values.push_back(parameter.value);
  }
  return values;
}

std::optional<std::string> Url::find(std::string_view name) const {
  const std::vector<std::string> values = find_all(name);
  return values.empty() ? std::nullopt : std::optional(values.front());
}

std::optional<int64_t> Url::number(std::string_view name, int64_t least, int64_t most) const {
  const auto text = find(name);
  if (!text) return std::nullopt;
  const auto value = parse_integer<int64_t>(*text);
  if (!value || *value < least || *value > most) {
    fail(ErrorKind::kUsage, "the parameter {} is '{}', and must be a number from {} {}", name,
         *text, least, most == INT64_MAX ? "up" : fmt::format("to {}", most));
  }
  return value;
}

}  // namespace dassie::web
