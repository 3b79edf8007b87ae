// A request and its answer, apart from how they travel.
#pragma once

#include <dassie/streams.h>

#include <optional>
#include <string>
#include <string_view>

#include "common/net/gate.h"

namespace dassie::web {

enum class Status {
  kOk = 200,
  kCreated = 201,
  kTemporaryRedirect = 307,
  kBadRequest = 400,
  kForbidden = 403,
  kNotFound = 404,
  kMethodNotAllowed = 405,
  kHeaderTooLarge = 431,
  kUnavailable = 503,
};

inline constexpr std::string_view kPlainText = "text/plain; charset=utf-8";
inline constexpr std::string_view kJson = "application/json";
inline constexpr std::string_view kBytes = "application/octet-stream";

struct Head {
  Status status = Status::kOk;
  std::string_view content_type = kPlainText;
  std::map<std::string, std::string> headers;
};

class Exchange {
 public:
  virtual ~Exchange() = default;

  virtual const net::Visitor& peer() const = 0;
  virtual std::string_view method() const = 0;
  virtual std::string_view target() const = 0;
  /// Empty if the request has none of that name.
  virtual std::string_view header(std::string_view name) const = 0;
  /// Throws if the body breaks off, so its end is the end that the client meant.
  virtual Source& body() = 0;

  /// The head leaves with the first bytes; until then, another answer may replace this one. The
  /// client sees an answer that is not closed as broken off.
  virtual Sink& answer(Head head, std::optional<uint64_t> length) = 0;
  virtual bool has_sent_head() const = 0;

  void answer_with(Head head, std::string_view content) {
    Sink& sink = answer(std::move(head), content.size());
    sink.write(content);
    sink.close();
  }
};

}  // namespace dassie::web
