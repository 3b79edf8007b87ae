// Sorts records of 100 bytes by their first 10, so that the parts, in turn, are in order.
#include <dassie/mapred.h>

constexpr size_t kKeyBytes = 10;

int main(int argc, char** argv) {
  return dassie::Job<std::string_view, std::string_view>("terasort")
      .set("mapreduce.job.inputformat.class", "FixedLengthInputFormat")
      .set("fixedlengthinputformat.record.length", "100")
      .map([](std::string_view record, auto& out) {
        out.emit(record.substr(0, kKeyBytes), record.substr(kKeyBytes));
      })
      .total_order()
      .reduce([record = std::string()](std::string_view key, auto& values, auto& out) mutable {
        for (const std::string_view value : values) out.write(record.assign(key).append(value));
      })
      .run(argc, argv);
}
