// Where a job's typed code meets the engine, which knows only bytes. Records cross in batches.
// Jobs do not use this directly.
#pragma once

#include <dassie/config.h>
#include <dassie/writable.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace dassie::detail {

/// How far a task has come. Its worker reads this from shared memory, even after a crash.
struct Progress {
  static constexpr uint32_t kNoSplit = UINT32_MAX;
  static constexpr uint64_t kNoRecord = UINT64_MAX;

  std::atomic<uint32_t> split = kNoSplit;
  std::atomic<uint64_t> record_offset = kNoRecord;
  std::atomic<float> fraction = 0;
  /// Rises with any sign of life.
  std::atomic<uint64_t> ticks = 0;
};

/// By group and name.
using Counters = std::map<std::pair<std::string, std::string>, int64_t>;

struct TaskState {
  const Config& settings;
  Progress& progress;
  std::string side_file_directory;
  std::string input_file;
  Counters counters;
};

struct InputRecord {
  static constexpr size_t kNoKey = SIZE_MAX;

  std::string_view line;
  uint64_t offset;
  /// If the format has keys of its own, the line is the key, a tab and the value.
  size_t key_size = kNoKey;
};

/// This many bytes after an input record may be read.
inline constexpr size_t kInputPadding = 16;

class InputReader {
 public:
  virtual ~InputReader() = default;
  /// Empty at the end. The records lie in order in one buffer, and last until the next call.
  virtual std::span<const InputRecord> next_batch() = 0;
};

/// An encoded key and value.
struct Pair {
  std::string_view key;
  std::string_view value;
};

/// Pairs are packed as their two sizes, then their bytes.
using PairSizes = std::array<uint32_t, 2>;

inline void append_pair(std::string& packed, const Pair& pair) {
  const PairSizes sizes{static_cast<uint32_t>(pair.key.size()),
                        static_cast<uint32_t>(pair.value.size())};
  packed.append(reinterpret_cast<const char*>(&sizes), sizeof sizes)
      .append(pair.key)
      .append(pair.value);
}

inline Pair pair_at(const char* packed) {
  PairSizes sizes;
  std::memcpy(&sizes, packed, sizeof sizes);
  packed += sizeof sizes;
  return {{packed, sizes[0]}, {packed + sizes[0], sizes[1]}};
}

inline size_t packed_size(const Pair& pair) {
  return sizeof(PairSizes) + pair.key.size() + pair.value.size();
}

class PairSink {
 public:
  virtual ~PairSink() = default;

  void add(const Pair& pair) {
    append_pair(packed_, pair);
    ++count_;
    if (packed_.size() >= kBatchBytes) flush();
  }

  void flush() {
    if (!packed_.empty()) consume(packed_);
    packed_.clear();
  }

  uint64_t count() const { return count_; }

 private:
  static constexpr size_t kBatchBytes = 65536;

  virtual void consume(std::string_view packed) = 0;

  std::string packed_;
  uint64_t count_ = 0;
};

/// Pairs in the order of their keys.
class PairSource {
 public:
  virtual ~PairSource() = default;

  /// Null at the end. The pair's bytes last until the next batch is fetched, by a later call.
  const Pair* peek() {
    if (batch_.empty()) batch_ = next_batch();
    return batch_.empty() ? nullptr : batch_.data();
  }

  void pop() {
    batch_ = batch_.subspan(1);
    ++count_;
  }

  uint64_t count() const { return count_; }

 private:
  virtual std::span<const Pair> next_batch() = 0;

  std::span<const Pair> batch_;
  uint64_t count_ = 0;
};

/// One of a job's output files.
class OutputFile {
 public:
  virtual ~OutputFile() = default;

  virtual bool takes_writables() const { return false; }
  virtual void write(std::string_view text) = 0;
  virtual void write(const WritableValue& key, const WritableValue& value) = 0;
  virtual void close() = 0;
};

struct MapTask {
  TaskState& state;
  InputReader& input;
  /// One of these is set: the first if the job has reducers.
  PairSink* shuffle;
  OutputFile* output;
  /// For a table that folds values before the shuffle; zero turns that off.
  size_t fold_bytes;
};

/// Each step returns how many records it has emitted.
struct Mapper {
  /// Empty for the inputs that the command line names.
  std::string input;
  std::function<uint64_t(const MapTask&)> run;
};

struct ReduceCounts {
  uint64_t groups = 0;
  uint64_t emitted = 0;
};

struct JobDefinition {
  std::string name;
  Config defaults;
  std::vector<Mapper> mappers;
  /// Whether the mappers fold values themselves, given the memory.
  bool folds_in_mapper = false;
  /// Optional. It leaves the keys as they are.
  std::function<void(TaskState&, PairSource&, PairSink&)> combine;
  std::function<ReduceCounts(TaskState&, PairSource&, OutputFile&)> reduce;
  /// From an encoded key and the number of reducers.
  std::function<uint32_t(std::string_view, uint32_t)> partition;
  /// How much of an encoded key decides its group; all of it, if this is not set.
  std::function<size_t(std::string_view)> group_size;
  bool total_order = false;
  /// For a job whose steps depend on its settings: it returns the job that is run.
  std::function<JobDefinition(const Config&)> adapt;

  JobDefinition under(const Config& settings) const { return adapt ? adapt(settings) : *this; }
};

/// Zeroed memory straight from the kernel, in huge pages where it has them.
class Pages {
 public:
  explicit Pages(size_t size);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  char* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  char* data_;
  size_t size_;
};

/// Fails the task for good: another attempt would do no better.
[[noreturn]] void refuse_job(const std::string& reason);

}  // namespace dassie::detail
