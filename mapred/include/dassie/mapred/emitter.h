#pragma once

#include <dassie/mapred/fold_table.h>
#include <dassie/mapred/task.h>

#include <optional>

namespace dassie {

/// A mapper's `out`.
template <class Key, class Value>
class Emitter : public Task {
 public:
  /// Only a value of a fixed size is folded in a table; None stands in for the others.
  using Table = detail::FoldTable<std::conditional_t<detail::kHasFixedSize<Value>, Value, None>>;

  Emitter(const detail::MapTask& task, const Table::Folder& folder)
      : Task(task.state), shuffle_(task.shuffle) {
    if (!shuffle_) {
      output_.emplace(task.state, *task.output);
    } else if (folder && task.fold_bytes > 0) {
      table_.emplace(folder, task.fold_bytes, *shuffle_);
    }
  }

  /// Text is copied, so it need not outlive the call.
  void emit(const detail::View<Key>& key, const detail::View<Value>& value = {}) {
    ++emitted_;
    if constexpr (detail::kHasFixedSize<Value>) {
      if (table_) {
        const std::string_view bytes = detail::encoded(key, key_buffer_);
        table_->add(bytes, reinterpret_cast<uintptr_t>(bytes.data()) - input_start_ < input_size_,
                    value);
        return;
      }
    }
    emit_unfolded(key, value);
  }

  template <class GivenKey, class GivenValue = None>
    requires detail::Truncated<GivenKey, Key> || detail::Truncated<GivenValue, Value>
  void emit(const GivenKey& /*key*/, const GivenValue& /*value*/ = {}) {
    detail::refuse_fraction<GivenKey>();
  }

  /// In a job without reducers: the output, which takes other types and raw bytes too.
  Output& output() {
    if (!output_) detail::refuse_job("only a job without reducers can write from its mapper");
    return *output_;
  }

  /// For the engine: says where the records that are about to be mapped lie.
  void begin_batch(std::span<const detail::InputRecord> batch) {
    input_size_ = 0;
    if (batch.empty()) return;
    input_start_ = reinterpret_cast<uintptr_t>(batch.front().line.data());
    input_size_ = reinterpret_cast<uintptr_t>(batch.back().line.data()) + batch.back().line.size() -
                  input_start_;
  }

  /// For the engine: passes on what is left, and returns the number of records.
  uint64_t finish() {
    if (table_) table_->finish();
    return output_ ? output_->finish() : emitted_;
  }

 private:
  void emit_unfolded(const detail::View<Key>& key, const detail::View<Value>& value) {
    if (output_) {
      output_->emit(key, value);
    } else {
      shuffle_->add({detail::encoded(key, key_buffer_), detail::encoded(value, value_buffer_)});
    }
  }

  detail::PairSink* shuffle_;
  std::optional<Output> output_;
  std::optional<Table> table_;
  uintptr_t input_start_ = 0;
  size_t input_size_ = 0;
  uint64_t emitted_ = 0;
  std::string key_buffer_;
  std::string value_buffer_;
};

/// A combiner's `out`.
template <class Key, class Value>
class Combined : public Task {
 public:
  Combined(detail::TaskState& state, detail::PairSink& sink) : Task(state), sink_(sink) {}

  /// The key must be the one that is being combined.
  void emit(const detail::View<Key>& key, const detail::View<Value>& value = {}) {
    if (detail::encoded(key, key_buffer_) != group_)
      detail::refuse_job("a combiner must emit the key that it was given");
    sink_.add({group_, detail::encoded(value, value_buffer_)});
  }

  template <class GivenKey, class GivenValue = None>
    requires detail::Truncated<GivenKey, Key> || detail::Truncated<GivenValue, Value>
  void emit(const GivenKey& /*key*/, const GivenValue& /*value*/ = {}) {
    detail::refuse_fraction<GivenKey>();
  }

  /// For the engine.
  void begin_group(std::string_view key) { group_ = key; }

 private:
  detail::PairSink& sink_;
  std::string_view group_;
  std::string key_buffer_;
  std::string value_buffer_;
};

}  // namespace dassie
