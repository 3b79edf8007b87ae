#include "client/xattr_value.h"

#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/case_conv.hpp>

#include "common/crypto.h"
#include "common/error.h"
#include "common/text.h"

namespace dassie {

XattrEncoding xattr_encoding_named(const std::string& name) {
  const std::string lower = boost::to_lower_copy(name);
  if (lower == "text") return XattrEncoding::kText;
  if (lower == "hex") return XattrEncoding::kHex;
  if (lower == "base64") return XattrEncoding::kBase64;
  fail(ErrorKind::kUsage, "the encoding is text, hex or base64");
}

std::string xattr_value_text(const std::string& value, XattrEncoding encoding) {
  if (encoding == XattrEncoding::kHex) return "0x" + to_hex(value);
  if (encoding == XattrEncoding::kBase64) return "0s" + to_base64(value);
  return '"' + value + '"';
}

std::string parse_xattr_value(const std::string& text) {
  if (text.size() >= 2 && text.starts_with('"') && text.ends_with('"'))
    return text.substr(1, text.size() - 2);
  const std::string prefix = boost::to_lower_copy(text.substr(0, 2));
  if (prefix == "0s") {
    if (auto bytes = from_base64(text.substr(2))) return *std::move(bytes);
    fail(ErrorKind::kUsage, "'{}' starts with 0s, but base64 does not follow", text);
  }
  try {
    return prefix == "0x" ? boost::algorithm::unhex(text.substr(2)) : text;
  } catch (const boost::algorithm::hex_decode_error&) {
    fail(ErrorKind::kUsage, "'{}' starts with 0x, but pairs of hex digits do not follow", text);
  }
}

}  // namespace dassie
