#pragma once

#include <dassie/mapred/driver.h>
#include <dassie/mapred/steps.h>

namespace dassie {

/// A MapReduce job whose mappers emit `Key` and `Value`. types.h says what those can be.
///
/// Each split, and each reducer, gets its own copy of a function. If that has members `setup(out)`
/// or `cleanup(out)`, they are called before the first record and after the last.
template <class Key, class Value = None>
class Job : public AnyJob {
 public:
  /// Without a reducer, a job writes each pair as it is.
  explicit Job(std::string name) {
    definition_.name = std::move(name);
    partition_by_hash_of(std::identity());
    reduce([](const Key& /*first*/, Values<Key, Value>& values, Output& out) {
      for (const Value& value : values) out.emit(values.key(), value);
    });
  }

  /// `mapper(line, out)` is called for each line of the inputs, without its ending; or, if it takes
  /// them, `mapper(key, value, out)`, with the line cut at its first tab.
  template <class Mapper>
  Job& map(Mapper mapper) {
    return map("", std::move(mapper));
  }

  /// As above, for the input that Driver::run_named() is given under this name.
  template <class Mapper>
  Job& map(std::string input, Mapper mapper) {
    using Line = std::string_view;
    using Out = Emitter<Key, Value>&;
    constexpr bool kSuits =
        std::invocable<Mapper&, Line, Out> || std::invocable<Mapper&, Line, Line, Out>;
    static_assert(kSuits,
                  "a mapper takes (std::string_view line, auto& out), or (std::string_view key, "
                  "std::string_view value, auto& out)");
    if constexpr (kSuits) {
      mappers_.emplace_back(
          std::move(input),
          [mapper = std::move(mapper)](const Folder& folder, const detail::MapTask& task) {
            return detail::map_all<Key, Value>(task, mapper, folder);
          });
    }
    return assemble();
  }

  /// `reducer(key, values, out)` is called for each key, in order.
  template <class Reducer>
  Job& reduce(Reducer reducer) {
    constexpr bool kSuits = std::invocable<Reducer&, Key, Values<Key, Value>&, Output&>;
    static_assert(kSuits, "a reducer takes (const Key& key, auto& values, auto& out)");
    if constexpr (kSuits) {
      reducer_ = [reducer = std::move(reducer)](
                     const GroupSize& group_size, detail::TaskState& state,
                     detail::PairSource& source, detail::OutputFile& file) {
        Output out(state, file);
        const uint64_t groups = detail::reduce_all<Key, Value>(source, group_size, reducer, out);
        return detail::ReduceCounts{groups, out.finish()};
      };
    }
    return assemble();
  }

  /// `combiner(key, values, out)` may shrink some of a key's values before the shuffle.
  template <class Combiner>
  Job& combine(Combiner combiner) {
    folder_ = nullptr;
    definition_.combine = [combiner](detail::TaskState& state, detail::PairSource& source,
                                     detail::PairSink& sink) {
      Combined<Key, Value> out(state, sink);
      detail::reduce_all<Key, Value>(source, nullptr, combiner, out);
    };
    return assemble();
  }

  /// A combiner from an associative function of two values, which is much faster than a general
  /// one. The function need not be commutative: values are folded in the order of the input.
  template <class Fold>
  Job& combine_with(Fold fold) {
    combine(detail::Folding<Key, Value, Fold>{fold});
    if constexpr (detail::kHasFixedSize<Value>) {
      folder_ = [fold](Table& table) mutable { table.fold_batch(fold); };
    }
    return assemble();
  }

  /// Combiner and reducer in one: each key is written with the fold of its values.
  template <class Fold>
  Job& reduce_with(Fold fold) {
    return combine_with(fold).reduce(detail::Folding<Key, Value, Fold>{fold});
  }

  /// `partitioner(key, reducers)` returns the number of the key's reducer.
  template <class Partitioner>
  Job& partition_by(Partitioner partitioner) {
    has_own_partitioner_ = true;
    set_partitioner(partitioner);
    return *this;
  }

  /// Secondary sort: keys that agree in their first `Count` fields go to one call of the reducer,
  /// in the order of the remaining fields.
  template <size_t Count = 1>
  Job& group_by_first() {
    static_assert(Count > 0 && Count < std::tuple_size_v<Key>,
                  "some fields must be left to sort by");
    definition_.group_size = [](std::string_view key) {
      detail::Scratch scratch;
      std::string group;
      detail::encode(group, detail::first_fields<Count>(detail::decoded<Key>(key, scratch)),
                     detail::Field::kInner);
      return group.size();
    };
    if (!has_own_partitioner_) partition_by_hash_of(detail::first_fields<Count, Key>);
    return assemble();
  }

  /// Gives each reducer a range of keys, so that the parts, in turn, are sorted as a whole. The
  /// submitter chooses the ranges by running the mapper on a sample of the input.
  Job& total_order() {
    definition_.total_order = true;
    return *this;
  }

  /// With none, the mappers' pairs are the output, unsorted. The default is one.
  Job& reducers(uint32_t count) { return set("mapreduce.job.reduces", std::to_string(count)); }

  /// A setting that -D can override.
  Job& set(std::string key, std::string value) {
    definition_.defaults.set(std::move(key), std::move(value));
    return *this;
  }

 private:
  using Table = Emitter<Key, Value>::Table;
  using Folder = Table::Folder;
  using GroupSize = std::function<size_t(std::string_view)>;

  template <class Partitioner>
  void set_partitioner(Partitioner partitioner) {
    definition_.partition = [partitioner](std::string_view key, uint32_t reducers) {
      detail::Scratch scratch;
      return static_cast<uint32_t>(partitioner(detail::decoded<Key>(key, scratch), reducers));
    };
  }

  template <class Part>
  void partition_by_hash_of(Part part) {
    set_partitioner([part](const Key& key, uint32_t reducers) {
      return detail::partition_by_hash(detail::hadoop_hash(part(key)), reducers);
    });
  }

  /// Binds the steps to one another anew, so that the order of the calls does not matter.
  Job& assemble() {
    definition_.folds_in_mapper = static_cast<bool>(folder_);
    definition_.mappers.clear();
    for (const auto& [input, mapper] : mappers_)
      definition_.mappers.push_back({input, std::bind_front(mapper, folder_)});
    definition_.reduce = std::bind_front(reducer_, definition_.group_size);
    return *this;
  }

  std::vector<
      std::pair<std::string, std::function<uint64_t(const Folder&, const detail::MapTask&)>>>
      mappers_;
  std::function<detail::ReduceCounts(const GroupSize&, detail::TaskState&, detail::PairSource&,
                                     detail::OutputFile&)>
      reducer_;
  Folder folder_;
  bool has_own_partitioner_ = false;
};

}  // namespace dassie
