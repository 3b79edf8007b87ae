#pragma once

#include <dassie/mapred/engine.h>
#include <dassie/mapred/types.h>

#include <iterator>

namespace dassie {

/// The values of one key, in the order of the input. They are a stream: they can be read once, and
/// need not fit in memory. A value's text lasts only until the next value is reached.
template <class Key, class Value>
class Values {
 public:
  class Iterator {
   public:
    using value_type = Value;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(Values& values) : values_(&values) {}

    Value operator*() const {
      return detail::decoded<Value>(values_->current_->value, values_->scratch_);
    }
    bool operator==(std::default_sentinel_t /*end*/) const {
      return values_->has_shown_end_ = values_->current_ == nullptr;
    }
    void operator++(int) { ++*this; }
    Iterator& operator++() {
      values_->advance();
      return *this;
    }

   private:
    Values* values_ = nullptr;
  };

  /// For the engine. A group is the keys that are `group`, or with `is_prefix`, that start with it.
  Values(detail::PairSource& source, std::string_view group, bool is_prefix)
      : source_(source), group_(group), is_prefix_(is_prefix), current_(source.peek()) {}

  Iterator begin() {
    if (has_shown_end_)
      detail::refuse_job("a key's values can be read only once; copy them to read them again");
    return Iterator(*this);
  }
  static std::default_sentinel_t end() { return {}; }

  /// The whole key of the present value. It differs within a group only after group_by_first().
  Key key() {
    if (!current_) detail::refuse_job("key() was called after the last value");
    return detail::decoded<Key>(current_->key, scratch_);
  }

  void skip_rest() {
    while (current_) advance();
  }

 private:
  void advance() {
    scratch_.clear();
    source_.pop();
    current_ = source_.peek();
    if (current_ && !(is_prefix_ ? current_->key.starts_with(group_) : current_->key == group_))
      current_ = nullptr;
  }

  detail::PairSource& source_;
  std::string_view group_;
  bool is_prefix_;
  bool has_shown_end_ = false;
  const detail::Pair* current_;
  detail::Scratch scratch_;
};

}  // namespace dassie
