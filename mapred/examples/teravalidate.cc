// Checks that terasort's output is in order. It writes a line for each place where it is not, and
// the sum of the records' CRC-32s, which sorting does not change.
#include <dassie/mapred.h>
#include <isa-l/crc.h>

#include <sstream>

namespace {

constexpr size_t kKeyBytes = 10;

/// A split's file and offset.
using Place = std::pair<std::string_view, uint64_t>;
/// Its first key, its last key, how often a key is less than the one before, and its checksum.
using Summary = std::tuple<std::string_view, std::string_view, long, uint64_t>;

struct Summarizer {
  void operator()(std::string_view record, const dassie::Task& task) {
    const std::string_view key = record.substr(0, kKeyBytes);
    if (first.empty()) {
      first = key;
      offset = task.input_offset();
    }
    if (key < last) ++misorders;
    last = key;
    checksum +=
        crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(record.data()), record.size());
  }

  void cleanup(auto& out) {
    if (!first.empty()) out.emit({out.input_file(), offset}, {first, last, misorders, checksum});
  }

  std::string first;
  std::string last;
  uint64_t offset = 0;
  long misorders = 0;
  uint64_t checksum = 0;
};

struct Checker {
  void operator()(const Place& place, auto& summaries, auto& out) {
    for (const auto [first, last, misorders, sum] : summaries) {
      if (misorders > 0 || first < previous) {
        out.emit("error", "keys are out of order in " + std::string(place.first) + ", from byte " +
                              std::to_string(place.second));
      }
      previous = last;
      checksum += sum;
    }
  }

  void cleanup(auto& out) {
    out.emit("checksum", (std::ostringstream() << std::hex << checksum).str());
  }

  std::string previous;
  uint64_t checksum = 0;
};

}  // namespace

int main(int argc, char** argv) {
  return dassie::Job<Place, Summary>("teravalidate")
      .set("mapreduce.job.inputformat.class", "FixedLengthInputFormat")
      .set("fixedlengthinputformat.record.length", "100")
      .map(Summarizer())
      .partition_by([](const Place& /*place*/, uint32_t /*reducers*/) { return 0; })
      .reduce(Checker())
      .run(argc, argv);
}
