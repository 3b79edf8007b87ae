// Running programs from tests, and other things that most tests need.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <ostream>
#include <string>

#include "common/process.h"

namespace dassie::test {

/// The root of the source tree.
std::filesystem::path source_root();

struct Outcome {
  /// As a shell gives it: 128 and the number for a signal.
  int status = 0;
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

using Environment = std::map<std::string, std::string>;

/// A bash script that runs beside the test, with the built programs on its PATH. Destruction kills
/// its process group.
class Script {
 public:
  Script(const std::string& text, const std::filesystem::path& directory, Environment environment);
  Script(const Script&) = delete;
  ~Script();

  /// Signals the whole process group, as a terminal does.
  void signal(int number) const;
  /// What it has printed so far.
  std::string out() const { return out_.read_all(); }
  std::string err() const { return err_.read_all(); }
  /// Throws if the script does not end in time.
  Outcome wait(Duration timeout = std::chrono::minutes(10));

 private:
  File out_ = File::in_memory("standard output");
  File err_ = File::in_memory("standard error");
  Process process_;
  bool has_ended_ = false;
};

/// Polls a condition. Returns false if it does not come to hold in time.
[[nodiscard]] bool eventually(const std::function<bool()>& condition,
                              Duration timeout = std::chrono::seconds(60));

/// The same bytes for the same seed.
std::string seeded_bytes(size_t count, uint64_t seed = 1);

void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace dassie::test
