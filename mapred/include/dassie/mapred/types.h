// The types of keys and values: text, integers, doubles, None, and pairs and tuples of them.
//
// Between map and reduce they travel as bytes whose order is the values' natural order. So sorting
// and merging know no types, and are compiled once.
#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <forward_list>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

namespace dassie {

/// No value, like Hadoop's NullWritable.
struct None {};

/// Output that a SequenceFile holds as BytesWritable, not as Text.
struct Bytes {
  std::string_view data;
};

namespace detail {

template <class T>
concept Text = std::convertible_to<const T&, std::string_view>;

template <class T>
concept Tuple = !Text<T> && requires { typename std::tuple_size<T>::type; };

/// Holds the rare decoded text that differs from its encoding.
using Scratch = std::forward_list<std::string>;

/// The last field runs to the end of the bytes, so its text needs no terminator.
enum class Field { kInner, kLast };

void encode_inner_text(std::string& out, std::string_view text);
std::string_view decode_inner_text(std::string_view& bytes, Scratch& scratch);
/// As Java's Double.toString().
void append_double(std::string& out, double value);

template <class Unsigned>
inline constexpr Unsigned kTopBit = Unsigned{1} << (8 * sizeof(Unsigned) - 1);

template <std::unsigned_integral Bits>
void append_bits(std::string& out, Bits bits) {
  std::array<char, sizeof bits> bytes{};
#pragma GCC unroll 8
  for (size_t index = 0; index < bytes.size(); ++index) {
    bytes[index] = static_cast<char>(bits >> 8 * (bytes.size() - 1 - index));
  }
  out.append(bytes.data(), bytes.size());
}

template <std::unsigned_integral Bits>
Bits take_bits(std::string_view& bytes) {
  uint64_t bits = 0;
#pragma GCC unroll 8
  for (size_t index = 0; index < sizeof(Bits); ++index) {
    bits = bits << 8 | static_cast<unsigned char>(bytes[index]);
  }
  bytes.remove_prefix(sizeof(Bits));
  return static_cast<Bits>(bits);
}

/// Calls `visit(field, its place)` for each field of a tuple.
template <class T, class Visit>
void for_each_field(T& tuple, Field place, const Visit& visit) {
  size_t left = std::tuple_size_v<std::remove_const_t<T>>;
  std::apply([&](auto&... fields) { (visit(fields, --left == 0 ? place : Field::kInner), ...); },
             tuple);
}

template <class T>
void encode(std::string& out, const T& value, Field place = Field::kLast) {
  if constexpr (Text<T>) {
    if (place == Field::kLast) {
      out.append(value);
    } else {
      encode_inner_text(out, value);
    }
  } else if constexpr (std::integral<T>) {
    using Bits = std::make_unsigned_t<T>;
    append_bits<Bits>(out, static_cast<Bits>(value) ^ (std::is_signed_v<T> ? kTopBit<Bits> : 0));
  } else if constexpr (std::floating_point<T>) {
    const auto bits = std::bit_cast<uint64_t>(static_cast<double>(value));
    append_bits(out, bits >= kTopBit<uint64_t> ? ~bits : bits | kTopBit<uint64_t>);
  } else if constexpr (Tuple<T>) {
    for_each_field(value, place,
                   [&](const auto& field, Field inner) { encode(out, field, inner); });
  } else {
    static_assert(std::same_as<T, None>,
                  "a key or value is text, a number, None, or a tuple of them");
  }
}

/// Takes a value off the front of `bytes`. Its text may point into them, or into `scratch`.
template <class T>
void decode(std::string_view& bytes, T& value, Scratch& scratch, Field place = Field::kLast) {
  if constexpr (Text<T>) {
    value = place == Field::kLast ? std::exchange(bytes, {}) : decode_inner_text(bytes, scratch);
  } else if constexpr (std::integral<T>) {
    using Bits = std::make_unsigned_t<T>;
    value = static_cast<T>(take_bits<Bits>(bytes) ^ (std::is_signed_v<T> ? kTopBit<Bits> : 0));
  } else if constexpr (std::floating_point<T>) {
    const auto bits = take_bits<uint64_t>(bytes);
    value = static_cast<T>(
        std::bit_cast<double>(bits >= kTopBit<uint64_t> ? bits ^ kTopBit<uint64_t> : ~bits));
  } else if constexpr (Tuple<T>) {
    for_each_field(value, place,
                   [&](auto& field, Field inner) { decode(bytes, field, scratch, inner); });
  }
}

template <class T>
T decoded(std::string_view bytes, Scratch& scratch) {
  T value{};
  decode(bytes, value, scratch);
  return value;
}

/// The encoding of a value, which may be kept in `buffer`.
template <class T>
std::string_view encoded(const T& value, std::string& buffer) {
  if constexpr (Text<T>) {
    return value;
  } else {
    buffer.clear();
    encode(buffer, value);
    return buffer;
  }
}

/// The hashCode() of the matching Writable, by which Hadoop chooses a key's reducer.
template <class T>
uint32_t hadoop_hash(const T& value) {
  constexpr uint32_t kFactor = 31;
  uint32_t hash = 0;
  if constexpr (Text<T>) {
    hash = 1;
    for (const char byte : std::string_view(value))
      hash = kFactor * hash + static_cast<int8_t>(byte);
  } else if constexpr (std::integral<T>) {
    hash = static_cast<uint32_t>(value);
  } else if constexpr (std::floating_point<T>) {
    hash = static_cast<uint32_t>(std::bit_cast<uint64_t>(static_cast<double>(value)));
  } else if constexpr (Tuple<T>) {
    for_each_field(value, Field::kLast,
                   [&](const auto& field, Field) { hash = kFactor * hash + hadoop_hash(field); });
  }
  return hash;
}

/// As Hadoop prints the matching Writable. The fields of a tuple are joined by tabs.
template <class T>
void append_text(std::string& out, const T& value) {
  if constexpr (Text<T>) {
    out.append(value);
  } else if constexpr (std::same_as<T, Bytes>) {
    out.append(value.data);
  } else if constexpr (std::same_as<T, char>) {
    out.push_back(value);
  } else if constexpr (std::integral<T>) {
    std::array<char, 24> digits{};
    out.append(digits.data(),
               std::to_chars(digits.begin(), digits.end(), value).ptr - digits.data());
  } else if constexpr (std::floating_point<T>) {
    append_double(out, value);
  } else if constexpr (Tuple<T>) {
    for_each_field(value, Field::kLast, [&](const auto& field, Field place) {
      append_text(out, field);
      if (place == Field::kInner) out.push_back('\t');
    });
  } else {
    static_assert(std::same_as<T, None>,
                  "output is text, a number, Bytes, None, or a tuple of them");
  }
}

/// The type with views in place of strings, which takes either without a copy.
template <class T>
struct Viewing {
  using Type = std::conditional_t<std::same_as<T, std::string>, std::string_view, T>;
};
template <class T>
using View = Viewing<T>::Type;
template <class... Fields>
struct Viewing<std::tuple<Fields...>> {
  using Type = std::tuple<View<Fields>...>;
};
template <class First, class Second>
struct Viewing<std::pair<First, Second>> {
  using Type = std::pair<View<First>, View<Second>>;
};

/// Whether passing a `Given` as a `Declared` would silently drop a fraction.
template <class Given, class Declared>
concept Truncated = std::floating_point<Given> && std::integral<Declared>;

template <class Any>
void refuse_fraction() {
  static_assert(std::is_void_v<Any>,
                "this Job is declared for whole numbers; declare a double, or cast");
}

/// Whether values of the type hold no text, and so all have one size.
template <class T>
inline constexpr bool kHasFixedSize = !Text<T>;
template <class... Fields>
inline constexpr bool kHasFixedSize<std::tuple<Fields...>> =
    std::conjunction_v<std::bool_constant<kHasFixedSize<Fields>>...>;
template <class First, class Second>
inline constexpr bool kHasFixedSize<std::pair<First, Second>> =
    kHasFixedSize<std::tuple<First, Second>>;

}  // namespace detail
}  // namespace dassie
