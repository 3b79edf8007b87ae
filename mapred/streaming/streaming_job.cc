#include "mapred/streaming/streaming_job.h"

#include <dassie/mapred.h>

#include <algorithm>

#include "common/bytes.h"
#include "common/error.h"
#include "mapred/job_settings.h"
#include "mapred/streaming/aggregate.h"
#include "mapred/streaming/filter.h"
#include "mapred/streaming/key_fields.h"

namespace dassie::streaming {
namespace {

using detail::Pair;
using detail::TaskState;
using mapred::simple_class;

/// Cuts the lines that a program writes into key and value.
class LineCutter {
 public:
  LineCutter(const Config& settings, std::string_view phase)
      : separator_(settings.get(fmt::format("stream.{}.output.field.separator", phase), "\t")),
        key_fields_(settings.get_integer(fmt::format("stream.num.{}.output.key.fields", phase), 1,
                                         1, INT32_MAX)) {
    if (separator_.empty())
      fail(ErrorKind::kInvalidArgument, "the {} output's separator is empty", phase);
  }

  Pair operator()(std::string_view line) const {
    size_t end = line.find(separator_);
    for (int64_t field = 1; field < key_fields_ && end != std::string_view::npos; ++field)
      end = line.find(separator_, end + separator_.size());
    if (end == std::string_view::npos) return {line, {}};
    return {line.substr(0, end), line.substr(end + separator_.size())};
  }

 private:
  std::string separator_;
  int64_t key_fields_;
};

class StreamingJob {
 public:
  explicit StreamingJob(const Config& settings)
      : map_cutter_(settings, "map"),
        reduce_cutter_(settings, "reduce"),
        map_separator_(settings.get("stream.map.input.field.separator", "\t")),
        reduce_separator_(settings.get("stream.reduce.input.field.separator", "\t")),
        format_(simple_class(settings, "mapreduce.job.inputformat.class", "TextInputFormat")),
        omits_keys_(settings.get_bool(
            "stream.map.input.ignoreKey",
            format_ == "TextInputFormat" || format_ == "CombineTextInputFormat")) {
    const std::string separator = settings.get("mapreduce.map.output.key.field.separator", "\t");
    if (uses(settings, "mapreduce.job.output.key.comparator.class", "KeyFieldBasedComparator",
             "Text$Comparator"))
      order_.emplace(settings.get("mapreduce.partition.keycomparator.options", ""), separator);
    if (uses(settings, kPartitionerKey, "KeyFieldBasedPartitioner", "HashPartitioner")) {
      const auto count = settings.find("num.key.fields.for.partition");
      partition_fields_.emplace(
          count ? "-k1," + *count : settings.get("mapreduce.partition.keypartitioner.options", ""),
          separator);
    }
  }

  uint64_t map(const detail::MapTask& task) const {
    std::optional<Output> output;
    if (task.output) output.emplace(task.state, *task.output);
    uint64_t emitted = 0;
    std::string buffer;
    const auto take_line = [&](std::string_view line) {
      ++emitted;
      const Pair pair = map_cutter_(line);
      if (output) {
        output->emit(pair.key, pair.value);
      } else {
        task.shuffle->add({shuffled_key(pair.key, buffer), pair.value});
      }
    };
    Filter mapper(task.state.settings.get(kMapperKey, "cat"), task.state, take_line);
    const char separator = detail::key_separator(task.state.settings);
    for (auto batch = task.input.next_batch(); !batch.empty(); batch = task.input.next_batch()) {
      for (const detail::InputRecord& record : batch) feed(mapper, record, separator);
    }
    mapper.finish();
    if (output) output->finish();
    return emitted;
  }

  void combine(TaskState& state, detail::PairSource& source, detail::PairSink& sink) const {
    std::string packed;
    std::vector<size_t> starts;
    std::string buffer;
    pipe_through(kCombinerKey, state, source, [&](std::string_view line) {
      const Pair pair = map_cutter_(line);
      starts.push_back(packed.size());
      detail::append_pair(packed, {shuffled_key(pair.key, buffer), pair.value});
    });
    // A script that gathers keys in a hash table writes them in any order.
    std::ranges::stable_sort(starts, {},
                             [&](size_t start) { return detail::pair_at(&packed[start]).key; });
    for (const size_t start : starts) sink.add(detail::pair_at(&packed[start]));
  }

  detail::ReduceCounts reduce(TaskState& state, detail::PairSource& source,
                              detail::OutputFile& file) const {
    Output output(state, file);
    const auto command = state.settings.find(kReducerKey);
    uint64_t groups = 0;
    if (!command) {
      groups = for_each_pair(
          source, [&](const Pair& pair, bool /*is_new*/) { output.emit(pair.key, pair.value); });
    } else if (command == "aggregate") {
      groups = aggregate(source, output);
    } else {
      groups = pipe_through(kReducerKey, state, source, [&](std::string_view line) {
        const Pair pair = reduce_cutter_(line);
        output.emit(pair.key, pair.value);
      });
    }
    return {groups, output.finish()};
  }

  uint32_t partition(std::string_view shuffled, uint32_t reducers) const {
    const std::string_view key = original_key(shuffled);
    return detail::partition_by_hash(
        partition_fields_ ? partition_fields_->hash(key) : detail::hadoop_hash(key), reducers);
  }

 private:
  static bool uses(const Config& settings, const char* key, std::string_view special,
                   std::string_view usual) {
    const std::string name = simple_class(settings, key, usual);
    if (name == special || name == usual) return name == special;
    fail(ErrorKind::kUnsupported, "the Java class {} cannot run here; there is {}",
         settings.get(key, ""), special);
  }

  void feed(Filter& mapper, const detail::InputRecord& record, char separator) const {
    if (record.key_size != detail::InputRecord::kNoKey || format_ == "KeyValueTextInputFormat") {
      const auto [key, value] = detail::key_and_value(record, separator);
      mapper.write_line(
          {omits_keys_ ? "" : key, omits_keys_ ? "" : std::string_view(map_separator_), value});
    } else if (omits_keys_) {
      mapper.write_line({record.line});
    } else {
      mapper.write_line({std::to_string(record.offset), map_separator_, record.line});
    }
  }

  /// With a comparator, a key travels as what it is sorted by, itself, a zero and its size.
  std::string_view shuffled_key(std::string_view key, std::string& buffer) const {
    if (!order_) return key;
    buffer.clear();
    order_->append_sort_key(buffer, key);
    buffer.append(key).push_back('\0');
    append_big_endian(buffer, static_cast<uint32_t>(key.size()));
    return buffer;
  }

  std::string_view original_key(std::string_view shuffled) const {
    if (!order_) return shuffled;
    const size_t size_at = shuffled.size() - sizeof(uint32_t);
    const auto size = load_big_endian<uint32_t>(shuffled.data() + size_at);
    return shuffled.substr(size_at - 1 - size, size);
  }

  /// Calls `visit(pair, whether its key is new)`, and returns the number of keys.
  template <class Visit>
  uint64_t for_each_pair(detail::PairSource& source, const Visit& visit) const {
    uint64_t groups = 0;
    for (std::string previous; const Pair* pair = source.peek(); source.pop()) {
      const bool is_new = groups == 0 || pair->key != previous;
      if (is_new) {
        ++groups;
        previous = pair->key;
      }
      visit(Pair{original_key(pair->key), pair->value}, is_new);
    }
    return groups;
  }

  uint64_t pipe_through(const char* command_key, TaskState& state, detail::PairSource& source,
                        Filter::TakeLine take_line) const {
    Filter filter(state.settings.get(command_key, ""), state, std::move(take_line));
    const uint64_t groups = for_each_pair(source, [&](const Pair& pair, bool /*is_new*/) {
      filter.write_line({pair.key, reduce_separator_, pair.value});
    });
    filter.finish();
    return groups;
  }

  uint64_t aggregate(detail::PairSource& source, Output& output) const {
    std::string name;
    std::unique_ptr<Aggregator> aggregator;
    const uint64_t groups = for_each_pair(source, [&](const Pair& pair, bool is_new) {
      if (is_new) {
        if (aggregator) output.emit(name, aggregator->report());
        aggregator = Aggregator::named(cut(pair.key, ':').first);
        name = cut(pair.key, ':').second;
      }
      aggregator->add(pair.value);
    });
    if (aggregator) output.emit(name, aggregator->report());
    return groups;
  }

  LineCutter map_cutter_;
  LineCutter reduce_cutter_;
  std::string map_separator_;
  std::string reduce_separator_;
  std::string format_;
  bool omits_keys_;
  std::optional<KeyFields> order_;
  std::optional<KeyFields> partition_fields_;
};

}  // namespace

detail::JobDefinition streaming_job(const Config& settings) {
  const auto job = std::make_shared<const StreamingJob>(settings);
  detail::JobDefinition definition{.name = "streaming"};
  definition.mappers.push_back({"", std::bind_front(&StreamingJob::map, job)});
  if (settings.find(kCombinerKey))
    definition.combine = std::bind_front(&StreamingJob::combine, job);
  definition.reduce = std::bind_front(&StreamingJob::reduce, job);
  definition.partition = std::bind_front(&StreamingJob::partition, job);
  return definition;
}

}  // namespace dassie::streaming
