#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "common/clock.h"
#include "common/file.h"

namespace dassie {

struct Command {
  /// The program, which is looked up in PATH, and its arguments.
  std::vector<std::string> arguments;
  /// Added to this process's environment.
  std::map<std::string, std::string> environment;
  /// The child's descriptor number -> one of this process. The child inherits only these, and the
  /// standard streams that are not replaced.
  std::map<int, int> descriptors;
  /// The child's working directory; empty for this process's.
  std::filesystem::path directory;
  /// Puts the child in a session and process group of its own, away from the terminal's signals.
  bool detached = false;
};

/// How a child process ended.
struct ExitStatus {
  int code = 0;    ///< Zero if a signal ended it.
  int signal = 0;  ///< Zero if it exited.

  bool succeeded() const { return code == 0 && signal == 0; }
  /// Such as "exited with status 3".
  std::string describe() const;
};

/// A handle on a process, which stays right if its id is reused. Dropping it leaves the process be.
class Process {
 public:
  /// The child starts with no signal blocked or ignored.
  static Process spawn(const Command& command);
  /// Throws kNotFound if there is no such process.
  explicit Process(pid_t id);

  pid_t id() const { return id_; }
  /// Does nothing if the process has ended.
  void signal(int number) const;
  /// Whether the process has ended within the time.
  bool wait_until_ended(Duration timeout) const;
  /// Waits for a child, and reaps it. Call it once.
  ExitStatus reap() const;

 private:
  pid_t id_;
  Descriptor handle_;
};

struct Pipe {
  File reader;
  File writer;

  static Pipe open();
};

/// Replaces this process with a program, which is looked up in PATH.
[[noreturn]] void become(const std::vector<std::string>& arguments);

/// The file of the running program.
std::filesystem::path own_program();

}  // namespace dassie
