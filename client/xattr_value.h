// The values of extended attributes as text.
#pragma once

#include <string>

namespace dassie {

enum class XattrEncoding { kText, kHex, kBase64 };

/// Takes "text", "hex" or "base64", in any case. Throws kUsage.
XattrEncoding xattr_encoding_named(const std::string& name);

/// In quotes, or after 0x or 0s.
std::string xattr_value_text(const std::string& value, XattrEncoding encoding);
/// Takes any of those, and other text as it is. Throws kUsage.
std::string parse_xattr_value(const std::string& text);

}  // namespace dassie
