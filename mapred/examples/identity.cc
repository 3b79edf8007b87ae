// Writes each line after its byte offset, as Hadoop does for a job with no mapper or reducer.
#include <dassie/mapred.h>

int main(int argc, char** argv) {
  return dassie::Job<uint64_t, std::string_view>("identity")
      .map([](std::string_view line, auto& out) { out.emit(out.input_offset(), line); })
      .run(argc, argv);
}
