// Taking lines apart. Text is bytes here: nothing is decoded.
#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

namespace dassie {
namespace detail {

inline constexpr size_t kScanBytes = 64;

/// Bit N of a result is about byte N, for the first 64 bytes. Nothing past `size` is read.
struct Scanner {
  std::string_view name;
  /// Space, tab, form feed, CR and LF, and whatever lies past the size.
  uint64_t (*find_blanks)(const char* bytes, size_t size);
  /// CR and LF.
  uint64_t (*find_line_ends)(const char* bytes, size_t size);
};

/// The one for this processor's widest vectors.
extern const Scanner best_scanner;

[[noreturn]] void refuse_number(std::string_view text, bool is_whole);
[[noreturn]] void refuse_fields(std::string_view line, size_t wanted);

/// Text that is gone at the end of the expression.
template <class T>
concept TemporaryString = std::same_as<std::remove_const_t<T>, std::string>;

}  // namespace detail

/// The words of a text, as Java's StringTokenizer finds them.
class Words {
 public:
  class Iterator {
   public:
    using value_type = std::string_view;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(std::string_view text) : text_(text) {
      scan(/*after_blank=*/1);
      ++*this;
    }

    std::string_view operator*() const { return word_; }
    bool operator==(std::default_sentinel_t /*end*/) const { return word_.empty(); }
    void operator++(int) { ++*this; }

    Iterator& operator++() {
      for (word_ = {}; edges_ == 0; scan(/*after_blank=*/1)) {
        window_ += detail::kScanBytes;
        if (window_ >= text_.size()) return *this;
      }
      const size_t start = take_edge();
      for (; edges_ == 0; scan(/*after_blank=*/0)) window_ += detail::kScanBytes;
      word_ = {text_.data() + start, take_edge() - start};
      return *this;
    }

   private:
    void scan(uint64_t after_blank) {
      const uint64_t blanks =
          detail::best_scanner.find_blanks(text_.data() + window_, text_.size() - window_);
      edges_ = blanks ^ (blanks << 1 | after_blank);
    }

    size_t take_edge() {
      return window_ + std::countr_zero(std::exchange(edges_, edges_ & (edges_ - 1)));
    }

    std::string_view text_;
    std::string_view word_;
    size_t window_ = 0;
    uint64_t edges_ = 0;  // The places in the window, not yet passed, where a word starts or ends.
  };

  explicit Words(std::string_view text) : text_(text) {}

  Iterator begin() const { return Iterator(text_); }
  static std::default_sentinel_t end() { return {}; }

 private:
  std::string_view text_;
};

inline Words words(std::string_view text) { return Words(text); }

/// Keeps a temporary string for as long as a loop over its words lasts.
template <detail::TemporaryString String>
auto words(String&& text) {
  struct Kept {
    Words::Iterator begin() const { return Words::Iterator(owned); }
    static std::default_sentinel_t end() { return {}; }

    std::string owned;
  };
  return Kept{std::forward<String>(text)};
}

/// The words of a line that must have exactly so many. Throws otherwise, which fails the task.
template <size_t Count>
std::array<std::string_view, Count> fields(std::string_view line) {
  std::array<std::string_view, Count> found;
  size_t count = 0;
  for (const std::string_view next : words(line)) {
    if (count == Count) detail::refuse_fields(line, Count);
    found[count++] = next;
  }
  if (count < Count) detail::refuse_fields(line, Count);
  return found;
}

/// The word at a position, counted from 0; empty if there are fewer.
inline std::string_view word(std::string_view text, size_t position) {
  for (const std::string_view found : words(text)) {
    if (position-- == 0) return found;
  }
  return {};
}

/// What precedes and what follows the first separator. Without one, all of the text precedes.
inline std::pair<std::string_view, std::string_view> cut(std::string_view text, char separator) {
  const size_t position = text.find(separator);
  if (position == std::string_view::npos) return {text, {}};
  return {text.substr(0, position), text.substr(position + 1)};
}

// These would point into a string that is gone. Keep it in a variable first.
template <size_t Count, detail::TemporaryString String>
void fields(String&& line) = delete;
template <detail::TemporaryString String>
void word(String&& text, size_t position) = delete;
template <detail::TemporaryString String>
void cut(String&& text, char separator) = delete;

/// The number that the whole text spells. Throws if it spells none, which fails the task.
template <class Number>
Number parse(std::string_view text) {
  const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
  const char* end = text.data() + text.size();
  Number number{};
  const auto [stop, error] = std::from_chars(text.data() + (has_plus ? 1 : 0), end, number);
  if (error != std::errc{} || stop != end) detail::refuse_number(text, std::is_integral_v<Number>);
  return number;
}

}  // namespace dassie
