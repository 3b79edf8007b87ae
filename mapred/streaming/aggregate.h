// Hadoop's `-reducer aggregate`: a key such as "LongValueSum:apples" says what to make of its
// values.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace dassie::streaming {

class Aggregator {
 public:
  /// Takes what precedes the key's colon. Throws if that is not known.
  static std::unique_ptr<Aggregator> named(std::string_view kind);

  virtual ~Aggregator() = default;

  virtual void add(std::string_view value) = 0;
  /// After at least one value.
  virtual std::string report() const = 0;
};

}  // namespace dassie::streaming
