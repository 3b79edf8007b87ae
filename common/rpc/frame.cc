#include "common/rpc/frame.h"

#include <google/protobuf/io/coded_stream.h>

#include "common/crypto.h"
#include "common/error.h"

namespace dassie::rpc {

using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;

std::string proof_of_secret(std::string_view secret, Side side, std::string_view protocol,
                            std::string_view client_nonce, std::string_view server_nonce) {
  if (client_nonce.size() != kNonceBytes || server_nonce.size() != kNonceBytes) {
    fail(ErrorKind::kAccessDenied, "the proof of the cluster's secret is malformed");
  }
  return hmac_sha256(secret, fmt::format("{} {} {}{}", side == Side::kClient ? "client" : "server",
                                         protocol, client_nonce, server_nonce));
}

void append_delimited(std::string& out, const Message& message) {
  const size_t size = message.ByteSizeLong();
  const size_t start = out.size();
  out.resize(start + CodedOutputStream::VarintSize64(size) + size);
  message.SerializeWithCachedSizesToArray(
      CodedOutputStream::WriteVarint64ToArray(size, reinterpret_cast<uint8_t*>(&out[start])));
}

void take_delimited(std::string_view& bytes, Message& message) {
  CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                         static_cast<int>(bytes.size()));
  int size = 0;
  const bool has_size = input.ReadVarintSizeAsInt(&size);
  bytes.remove_prefix(input.CurrentPosition());
  if (!has_size || static_cast<size_t>(size) > bytes.size() ||
      !message.ParsePartialFromArray(bytes.data(), size) || !message.IsInitialized()) {
    fail(ErrorKind::kIo, "malformed message {}", message.GetTypeName());
  }
  bytes.remove_prefix(size);
}

void append_frame(std::string& out, std::initializer_list<const Message*> messages) {
  const size_t start = out.size();
  out.append(kFrameLengthBytes, '\0');
  for (const Message* message : messages) append_delimited(out, *message);
  store_big_endian(&out[start], static_cast<uint32_t>(out.size() - start - kFrameLengthBytes));
}

std::string make_frame(std::initializer_list<const Message*> messages) {
  constexpr size_t kUsualBytes = 200;
  std::string frame;
  frame.reserve(kUsualBytes);
  append_frame(frame, messages);
  return frame;
}

}  // namespace dassie::rpc
