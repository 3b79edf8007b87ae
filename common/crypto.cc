#include "common/crypto.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <unistd.h>

#include "common/error.h"

namespace dassie {
namespace {

unsigned char* as_bytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string digest(const EVP_MD* algorithm, std::string_view data) {
  std::string result(EVP_MD_get_size(algorithm), '\0');
  if (EVP_Digest(data.data(), data.size(), as_bytes(result), nullptr, algorithm, nullptr) != 1) {
    fail(ErrorKind::kUnsupported, "OpenSSL does not provide {}", EVP_MD_get0_name(algorithm));
  }
  return result;
}

}  // namespace

std::string md5(std::string_view data) { return digest(EVP_md5(), data); }

std::string sha256(std::string_view data) { return digest(EVP_sha256(), data); }

std::string hmac_sha256(std::string_view key, std::string_view data) {
  std::string result(EVP_MD_get_size(EVP_sha256()), '\0');
  if (!HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
            reinterpret_cast<const unsigned char*>(data.data()), data.size(), as_bytes(result),
            nullptr)) {
    fail(ErrorKind::kUnsupported, "OpenSSL does not provide HMAC-SHA256");
  }
  return result;
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  ::EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                    reinterpret_cast<const unsigned char*>(bytes.data()),
                    static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size = ::EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                     reinterpret_cast<const unsigned char*>(text.data()),
                                     static_cast<int>(text.size()));
  // OpenSSL counts the padding as zeros.
  const auto padding = static_cast<int>(text.size() - (text.find_last_not_of('=') + 1));
  if (size < padding) return std::nullopt;
  bytes.resize(size - padding);
  return bytes;
}

bool equal_secrets(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

std::string random_bytes(size_t count) {
  std::string bytes(count, '\0');
  if (::getentropy(bytes.data(), count) != 0) fail_errno("cannot get random bytes");
  return bytes;
}

}  // namespace dassie
