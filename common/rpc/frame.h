// The frames of Hadoop's IPC: a four-byte length, then messages that each follow their own length.
#pragma once

#include <google/protobuf/message_lite.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "common/bytes.h"

namespace dassie::rpc {

using Message = google::protobuf::MessageLite;

/// A connection starts with the magic, the version, a service class and an authentication method.
inline constexpr std::string_view kMagic = "hrpc";
inline constexpr char kIpcVersion = 9;
inline constexpr size_t kPreambleBytes = 7;

inline constexpr size_t kFrameLengthBytes = 4;
/// The limit for a request from anyone.
inline constexpr size_t kMaxRequestBytes = 4 * kMiB;
/// The limit for a reply, and for a request from a holder of the secret: it may carry a program.
inline constexpr size_t kMaxFrameBytes = 256 * kMiB;

inline constexpr int32_t kContextCallId = -3;
inline constexpr int32_t kPingCallId = -4;
inline constexpr int32_t kSaslCallId = -33;

/// The two calls that open a connection to a protocol for holders of the secret.
inline constexpr std::string_view kChallengeMethod = "challenge";
inline constexpr std::string_view kProveMethod = "prove";
inline constexpr size_t kNonceBytes = 16;

enum class Side { kClient, kServer };

/// Shows that one side holds the secret, for this connection and protocol only.
std::string proof_of_secret(std::string_view secret, Side side, std::string_view protocol,
                            std::string_view client_nonce, std::string_view server_nonce);

/// Appends a message's length as a varint, and the message.
void append_delimited(std::string& out, const Message& message);

/// Takes a message that append_delimited wrote off the front of `bytes`. Throws if it is malformed.
void take_delimited(std::string_view& bytes, Message& message);

void append_frame(std::string& out, std::initializer_list<const Message*> messages);
std::string make_frame(std::initializer_list<const Message*> messages);

}  // namespace dassie::rpc
