#pragma once

#include <atomic>
#include <memory>
#include <optional>

namespace dassie {

/// A bound on something that callers hold together, such as connections or bytes. Thread-safe.
class Allowance {
  using Counter = std::shared_ptr<std::atomic<size_t>>;

 public:
  /// Is given back when it is destroyed, which may be after the allowance.
  class Share {
   public:
    Share() = default;
    Share(Share&&) = default;
    Share& operator=(Share&& other) noexcept {
      used_.swap(other.used_);
      std::swap(amount_, other.amount_);
      return *this;
    }
    ~Share() {
      if (used_) *used_ -= amount_;
    }

   private:
    friend Allowance;
    Share(Counter used, size_t amount) : used_(std::move(used)), amount_(amount) {}

    Counter used_;
    size_t amount_ = 0;
  };

  explicit Allowance(size_t limit) : limit_(limit) {}

  /// Nothing if it is used up. The last share may pass the limit, so none is too large to be had.
  std::optional<Share> take(size_t amount = 1) const {
    for (size_t used = *used_; used < limit_;) {
      if (used_->compare_exchange_weak(used, used + amount)) return Share(used_, amount);
    }
    return std::nullopt;
  }

  bool is_used_up() const { return *used_ >= limit_; }
  size_t limit() const { return limit_; }

 private:
  size_t limit_;
  Counter used_ = std::make_shared<std::atomic<size_t>>(0);
};

}  // namespace dassie
