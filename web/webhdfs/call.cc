#include "web/webhdfs/call.h"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/json/serialize.hpp>

#include "common/mode_bits.h"
#include "common/text.h"

namespace dassie::web::webhdfs {

std::string Call::required(std::string_view name) const {
  auto value = url.find(name);
  if (!value) fail(ErrorKind::kUsage, "the parameter {} is missing", name);
  return *std::move(value);
}

bool Call::flag(std::string_view name, bool fallback) const {
  const auto text = url.find(name);
  if (!text) return fallback;
  const std::string lower = boost::to_lower_copy(*text);
  if (lower != "true" && lower != "false")
    fail(ErrorKind::kUsage, "the parameter {} is '{}', and must be true or false", name, *text);
  return lower == "true";
}

std::optional<uint32_t> Call::mode(std::string_view name) const {
  const auto text = url.find(name);
  if (!text) return std::nullopt;
  const auto value = parse_integer<uint32_t>(*text, 8);
  if (!value || *value > kModeBits)
    fail(ErrorKind::kUsage, "the parameter {} is '{}', and must be octal, up to 1777", name, *text);
  return value;
}

std::set<std::string> Call::choices(std::string_view name,
                                    const std::set<std::string>& known) const {
  const std::string text = boost::to_upper_copy(url.find(name).value_or(""));
  std::set<std::string> chosen;
  for (const std::string_view word : split(text, ',')) {
    if (known.contains(*chosen.emplace(word).first)) continue;
    fail(ErrorKind::kUsage, "the parameter {} has '{}', and takes only {}", name, word,
         fmt::format("{}", fmt::join(known, ", ")));
  }
  return chosen;
}

void Call::answer(std::string_view key, json::value value) const {
  json::object object;
  object[key] = std::move(value);
  visit.exchange.answer_with({.content_type = kJson}, json::serialize(object));
}

NewMode::NewMode(const Call& call, uint32_t fallback) {
  const uint32_t masked = call.mode("permission").value_or(fallback);
  unmasked = call.mode("unmaskedpermission").value_or(masked) | masked;
  umask = unmasked & ~masked;
}

}  // namespace dassie::web::webhdfs
