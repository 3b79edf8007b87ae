// The loops that call a job's functions. They are templates so that those calls are inlined.
#pragma once

#include <dassie/mapred/emitter.h>
#include <dassie/mapred/text.h>
#include <dassie/mapred/values.h>

namespace dassie::detail {

template <class Function, class Out>
void set_up(Function& function, Out& out) {
  if constexpr (requires { function.setup(out); }) function.setup(out);
}

template <class Function, class Out>
void clean_up(Function& function, Out& out) {
  if constexpr (requires { function.cleanup(out); }) function.cleanup(out);
}

char key_separator(const Config& settings);

inline std::pair<std::string_view, std::string_view> key_and_value(const InputRecord& record,
                                                                   char separator) {
  if (record.key_size == InputRecord::kNoKey) return cut(record.line, separator);
  return {record.line.substr(0, record.key_size), record.line.substr(record.key_size + 1)};
}

/// `mapper` is the task's own copy.
template <class Key, class Value, class Function>
uint64_t map_all(const MapTask& task, Function mapper,
                 const typename Emitter<Key, Value>::Table::Folder& folder) {
  using Out = Emitter<Key, Value>;
  Out out(task, folder);
  set_up(mapper, out);
  [[maybe_unused]] const char separator = key_separator(task.state.settings);
  std::atomic<uint64_t>& offset = task.state.progress.record_offset;
  for (auto batch = task.input.next_batch(); !batch.empty(); batch = task.input.next_batch()) {
    out.begin_batch(batch);
    for (const InputRecord& record : batch) {
      offset.store(record.offset, std::memory_order_relaxed);
      if constexpr (std::invocable<Function&, std::string_view, std::string_view, Out&>) {
        const auto [key, value] = key_and_value(record, separator);
        mapper(key, value, out);
      } else {
        mapper(record.line, out);
      }
    }
  }
  out.begin_batch({});
  clean_up(mapper, out);
  return out.finish();
}

/// Calls `function(key, values, out)` for each group, and returns how many there were.
template <class Key, class Value, class Function, class Out>
uint64_t reduce_all(PairSource& source, const std::function<size_t(std::string_view)>& group_size,
                    Function function, Out& out) {
  set_up(function, out);
  uint64_t groups = 0;
  std::string first_key;
  for (Scratch scratch; const Pair* first = source.peek(); scratch.clear(), ++groups) {
    first_key = first->key;
    const std::string_view group =
        std::string_view(first_key).substr(0, group_size ? group_size(first_key) : SIZE_MAX);
    if constexpr (requires { out.begin_group(group); }) out.begin_group(group);
    Values<Key, Value> values(source, group, static_cast<bool>(group_size));
    function(decoded<Key>(first_key, scratch), values, out);
    values.skip_rest();
  }
  clean_up(function, out);
  return groups;
}

/// A reducer that emits the fold of a key's values.
template <class Key, class Value, class Fold>
struct Folding {
  Fold fold;

  template <class Out>
  void operator()(const Key& key, Values<Key, Value>& values, Out& out) {
    auto next = values.begin();
    if constexpr (kHasFixedSize<Value> || std::same_as<Value, std::string>) {
      Value total = *next;
      for (++next; next != values.end(); ++next) total = fold(std::move(total), *next);
      out.emit(key, total);
    } else {
      // The total may point into a value that is about to go, so it is kept encoded.
      std::string total;
      encode(total, *next);
      std::string folded;
      for (++next; next != values.end(); ++next) {
        Scratch scratch;
        folded.clear();
        encode<Value>(folded, fold(decoded<Value>(total, scratch), *next));
        total.swap(folded);
      }
      Scratch scratch;
      out.emit(key, decoded<Value>(total, scratch));
    }
  }
};

/// References to the first `Count` fields of a tuple.
template <size_t Count, class Key>
auto first_fields(const Key& key) {
  return [&]<size_t... Index>(std::index_sequence<Index...>) {
    return std::tie(std::get<Index>(key)...);
  }(std::make_index_sequence<Count>());
}

inline uint32_t partition_by_hash(uint32_t hash, uint32_t reducers) {
  return (hash & INT32_MAX) % reducers;
}

}  // namespace dassie::detail
