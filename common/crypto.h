// Digests, base64 and random bytes, from OpenSSL and the kernel. Digests are raw bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace dassie {

std::string md5(std::string_view data);
std::string sha256(std::string_view data);
std::string hmac_sha256(std::string_view key, std::string_view data);

std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

/// Compares in a time that does not depend on where the strings differ.
bool equal_secrets(std::string_view left, std::string_view right);

/// At most 256 bytes.
std::string random_bytes(size_t count);

}  // namespace dassie
