#include "client/sequence_file/format.h"

#include <fmt/format.h>

#include <bit>
#include <span>

#include "common/bytes.h"
#include "common/error.h"
#include "common/text.h"

namespace dassie::sequence_file {
namespace {

// In the order of Writable.
constexpr auto kClasses = std::to_array<std::string_view>(
    {"NullWritable", "Text", "BytesWritable", "IntWritable", "LongWritable", "DoubleWritable",
     "FloatWritable", "BooleanWritable", "VIntWritable", "VLongWritable"});

// A first byte from this one up is the number itself. Below, it gives the sign and the length.
constexpr int kSmallestInline = -112;
constexpr int kFirstNegative = -120;

template <class Number>
Number exactly(std::string_view bytes) {
  if (bytes.size() != sizeof(Number)) refuse_damaged();
  return load_big_endian<Number>(bytes.data());
}

}  // namespace

std::string class_name(Writable type) {
  return fmt::format("org.apache.hadoop.io.{}", kClasses.at(static_cast<size_t>(type)));
}

Writable writable_named(std::string_view name) {
  for (size_t index = 0; index < kClasses.size(); ++index) {
    if (name == class_name(static_cast<Writable>(index))) return static_cast<Writable>(index);
  }
  fail(ErrorKind::kUnsupported,
       "the SequenceFile holds {}; only text, bytes and numbers can be read",
       escape_controls(name));
}

void append_vlong(std::string& out, int64_t value) {
  if (value >= kSmallestInline && value <= INT8_MAX) {
    out += static_cast<char>(value);
    return;
  }
  const auto magnitude = static_cast<uint64_t>(value < 0 ? ~value : value);
  const auto size = static_cast<int>(divide_up(std::bit_width(magnitude), 8));
  out += static_cast<char>((value < 0 ? kFirstNegative : kSmallestInline) - size);
  for (int index = size - 1; index >= 0; --index) out += static_cast<char>(magnitude >> 8 * index);
}

size_t vlong_size(char first_byte) {
  const auto first = static_cast<int8_t>(first_byte);
  if (first >= kSmallestInline) return 1;
  return 1 + (first < kFirstNegative ? kFirstNegative : kSmallestInline) - first;
}

int64_t take_vlong(std::string_view& bytes) {
  if (bytes.empty() || bytes.size() < vlong_size(bytes.front())) refuse_damaged();
  const auto first = static_cast<int8_t>(bytes.front());
  const std::string_view rest = bytes.substr(1, vlong_size(bytes.front()) - 1);
  bytes.remove_prefix(1 + rest.size());
  if (rest.empty()) return first;
  uint64_t magnitude = 0;
  for (const char byte : rest) magnitude = magnitude << 8 | static_cast<uint8_t>(byte);
  return static_cast<int64_t>(first < kFirstNegative ? ~magnitude : magnitude);
}

std::string serialize(const WritableValue& value) {
  std::string bytes;
  if (value.type == Writable::kText) append_vlong(bytes, static_cast<int64_t>(value.bytes.size()));
  if (value.type == Writable::kBytes)
    append_big_endian(bytes, static_cast<uint32_t>(value.bytes.size()));
  return bytes + value.bytes;
}

void append_as_text(std::string& out, Writable type, std::string_view serialized,
                    BytesAs bytes_as) {
  switch (type) {
    case Writable::kNull:
      if (bytes_as == BytesAs::kHex) out += "(null)";
      return;
    case Writable::kText:
      if (const int64_t size = take_vlong(serialized); size != std::ssize(serialized))
        refuse_damaged();
      out += serialized;
      return;
    case Writable::kBytes:
      if (exactly<uint32_t>(serialized.substr(0, sizeof(uint32_t))) !=
          serialized.size() - sizeof(uint32_t))
        refuse_damaged();
      serialized.remove_prefix(sizeof(uint32_t));
      if (bytes_as == BytesAs::kThemselves) {
        out += serialized;
      } else {
        const std::span bytes(reinterpret_cast<const uint8_t*>(serialized.data()),
                              serialized.size());
        out += fmt::format("{:02x}", fmt::join(bytes, " "));
      }
      return;
    case Writable::kInt:
      out += std::to_string(exactly<int32_t>(serialized));
      return;
    case Writable::kLong:
      out += std::to_string(exactly<int64_t>(serialized));
      return;
    case Writable::kDouble:
      out += java_number_text(std::bit_cast<double>(exactly<uint64_t>(serialized)));
      return;
    case Writable::kFloat:
      out += java_number_text(std::bit_cast<float>(exactly<uint32_t>(serialized)));
      return;
    case Writable::kBoolean:
      out += exactly<uint8_t>(serialized) != 0 ? "true" : "false";
      return;
    case Writable::kVInt:
    case Writable::kVLong:
      out += std::to_string(take_vlong(serialized));
      return;
  }
}

void refuse_damaged() {
  fail(ErrorKind::kInvalidArgument, "the SequenceFile is damaged or cut short");
}

}  // namespace dassie::sequence_file
