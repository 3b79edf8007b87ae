// Writes the sort benchmark's records of 100 bytes, the same ones as Hadoop's teragen.
#include <dassie/mapred.h>

namespace {

using Number = __uint128_t;

constexpr Number join(uint64_t high, uint64_t low) { return Number{high} << 64 | low; }

/// The benchmark's generator goes from x to x * kFactor + kAddend, starting at 0.
constexpr Number kFactor = join(0x2360ed051fc65da4, 0x4385df649fccf645);
constexpr Number kAddend = join(0x4a696d4772617952, 0x4950202020202001);

Number state_after(uint64_t steps) {
  Number state = 0;
  Number factor = kFactor;
  for (Number addend = kAddend; steps > 0;
       steps /= 2, addend += addend * factor, factor *= factor) {
    if (steps % 2 == 1) state = state * factor + addend;
  }
  return state;
}

char hex_digit(Number number, int position) {
  return "0123456789ABCDEF"[number >> 4 * (31 - position) & 0xf];
}

void write_records(std::string_view line, dassie::Output& out) {
  const auto first = dassie::parse<uint64_t>(dassie::word(line, 0));
  const auto end = dassie::parse<uint64_t>(dassie::word(line, 1));
  Number random = state_after(first);
  std::string record;
  for (uint64_t row = first; row < end; ++row) {
    random = random * kFactor + kAddend;
    record.clear();
    for (int index = 0; index < 10; ++index)
      record += static_cast<char>(random >> 8 * (15 - index));
    record.append("\x00\x11", 2);
    for (int index = 0; index < 32; ++index) record += hex_digit(row, index);
    record += "\x88\x99\xaa\xbb";
    for (int index = 20; index < 32; ++index) record.append(4, hex_digit(random, index));
    record += "\xcc\xdd\xee\xff";
    out.write(record);
  }
}

}  // namespace

int main(int argc, char** argv) {
  dassie::Job<dassie::None> generate("teragen");
  generate.map([](std::string_view range, auto& out) { write_records(range, out.output()); })
      .reducers(0)
      .set("mapreduce.job.inputformat.class", "NLineInputFormat");

  return dassie::run(argc, argv, {&generate}, [&](dassie::Driver& driver) {
    const auto& arguments = driver.arguments(2, 2, "ROWS OUT");
    const Number rows = dassie::parse<uint64_t>(arguments[0]);
    const int64_t tasks = driver.settings().get_integer("mapreduce.job.maps", 2, 1, 100'000);
    const auto start_of = [&](int64_t task) {
      // Of one width, since the longest split becomes the first part.
      const std::string digits =
          std::to_string(static_cast<uint64_t>((rows * task + tasks - 1) / tasks));
      return std::string(20 - digits.size(), '0') + digits;
    };
    // Each task gets a file with its range of rows.
    const dassie::Path ranges = driver.client().path(driver.temporary_path());
    for (int64_t task = 0; task < tasks; ++task) {
      const auto file = ranges.fs().create(
          (ranges / start_of(task).append("-" + std::to_string(task))).absolute());
      file->write(start_of(task) + " " + start_of(task + 1));
      file->close();
    }
    driver.run(generate, {ranges.uri()}, arguments[1]);
  });
}
