#include "mapred/streaming/key_fields.h"

#include <dassie/mapred/text.h>
#include <dassie/mapred/types.h>
#include <re2/re2.h>

#include "common/error.h"
#include "common/text.h"

namespace dassie::streaming {
namespace {

constexpr std::string_view kDigits = "0123456789";

void invert_from(std::string& bytes, size_t start) {
  for (size_t index = start; index < bytes.size(); ++index)
    bytes[index] = static_cast<char>(~bytes[index]);
}

/// The decimal number that the text starts with, of any length; zero if there is none.
void append_number(std::string& out, std::string_view text) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  std::string_view whole = text.substr(0, text.find_first_not_of(kDigits));
  text.remove_prefix(whole.size());
  whole.remove_prefix(std::min(whole.find_first_not_of('0'), whole.size()));
  std::string_view fraction = text.starts_with('.') ? text.substr(1) : "";
  fraction = fraction.substr(0, fraction.find_first_not_of(kDigits));
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);

  const bool is_below_zero = is_negative && whole.size() + fraction.size() > 0;
  out += is_below_zero ? '\0' : '\1';
  const size_t magnitude = out.size();
  detail::encode(out, static_cast<uint32_t>(whole.size()));
  out.append(whole).append(fraction).push_back('\0');
  if (is_below_zero) invert_from(out, magnitude);
}

}  // namespace

KeyFields::KeyFields(std::string_view options, std::string separator)
    : separator_(std::move(separator)) {
  if (separator_.empty()) fail(ErrorKind::kInvalidArgument, "the separator of key fields is empty");
  Spec whole_key;
  for (const std::string_view word : words(options)) {
    if (word == "-k") continue;
    if (word.starts_with('-') && word.find_first_not_of("nr", 1) == std::string_view::npos) {
      whole_key.is_numeric |= word.contains('n');
      whole_key.is_reversed |= word.contains('r');
    } else {
      specs_.push_back(parse_spec(word.substr(word.starts_with("-k") ? 2 : 0)));
    }
  }
  for (Spec& spec : specs_) {
    if (spec.is_numeric || spec.is_reversed) continue;
    spec.is_numeric = whole_key.is_numeric;
    spec.is_reversed = whole_key.is_reversed;
  }
  if (specs_.empty()) specs_.push_back(whole_key);
}

KeyFields::Spec KeyFields::parse_spec(std::string_view text) {
  static const RE2 syntax(
      R"(([1-9]\d{0,8})(?:\.([1-9]\d{0,8}))?[nr]*(?:,(\d{1,9})(?:\.(\d{1,9}))?[nr]*)?)");
  std::array<std::string, 4> numbers;
  if (!RE2::FullMatch(text, syntax, numbers.data(), &numbers[1], &numbers[2], &numbers[3]))
    fail(ErrorKind::kInvalidArgument, "'{}' does not choose key fields, as -k2,2nr does", text);
  const auto number = [&](size_t index, size_t fallback) {
    return parse_integer<size_t>(numbers.at(index)).value_or(fallback);
  };
  return {{number(0, 1), number(1, 1)},
          {number(2, 0), number(3, 0)},
          text.contains('n'),
          text.contains('r')};
}

std::optional<size_t> KeyFields::field_start(std::string_view key, size_t field) const {
  size_t position = 0;
  for (; field > 1; --field) {
    position = key.find(separator_, position);
    if (position == std::string_view::npos) return std::nullopt;
    position += separator_.size();
  }
  return position;
}

std::optional<std::string_view> KeyFields::select(std::string_view key, const Spec& spec) const {
  const auto first = field_start(key, spec.start.field);
  if (!first || *first + spec.start.character > key.size()) return std::nullopt;
  const size_t start = *first + spec.start.character - 1;
  size_t end = key.size();
  if (const auto last = spec.end.field == 0 ? std::nullopt : field_start(key, spec.end.field))
    end = spec.end.character == 0 ? key.find(separator_, *last) : *last + spec.end.character;
  return key.substr(start, std::max(start, end) - start);
}

uint32_t KeyFields::hash(std::string_view key) const {
  constexpr uint32_t kFactor = 31;
  uint32_t hash = 0;
  for (const Spec& spec : specs_) {
    for (const char byte : select(key, spec).value_or(""))
      hash = kFactor * hash + static_cast<int8_t>(byte);
  }
  return hash;
}

void KeyFields::append_sort_key(std::string& out, std::string_view key) const {
  for (const Spec& spec : specs_) {
    const size_t start = out.size();
    const auto selected = select(key, spec);
    out += selected ? '\1' : '\0';
    if (selected && spec.is_numeric) {
      append_number(out, *selected);
    } else if (selected) {
      detail::encode_inner_text(out, *selected);
    }
    if (spec.is_reversed) invert_from(out, start);
  }
}

}  // namespace dassie::streaming
