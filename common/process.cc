#include "common/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "common/error.h"

namespace dassie {
namespace {

std::vector<char*> null_terminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& additions) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (!additions.contains(name)) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : additions) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

}  // namespace

std::string ExitStatus::describe() const {
  if (signal == 0) return fmt::format("exited with status {}", code);
  return fmt::format("was ended by signal {} ({})", signal, ::strsignal(signal));
}

Process Process::spawn(const Command& command) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int first_unused = STDERR_FILENO + 1;
  if (!command.descriptors.empty()) {
    first_unused = std::max(first_unused, command.descriptors.rbegin()->first + 1);
  }
  // Copies above all targets keep one redirection from overwriting the source of the next.
  std::vector<Descriptor> sources;
  for (const auto& [target, source] : command.descriptors) {
    sources.emplace_back(::fcntl(source, F_DUPFD_CLOEXEC, first_unused));
    posix_spawn_file_actions_adddup2(&actions, sources.back().get(), target);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, first_unused);
  if (!command.directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
  }

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                            (command.detached ? POSIX_SPAWN_SETSID : 0));

  const std::vector<std::string> environment = environment_with(command.environment);
  pid_t id = 0;
  const int error = ::posix_spawnp(&id, command.arguments.at(0).c_str(), &actions, &attributes,
                                   null_terminated(command.arguments).data(),
                                   null_terminated(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw system_error(error, "cannot run " + command.arguments[0]);
  return Process(id);
}

Process::Process(pid_t id) : id_(id), handle_(static_cast<int>(::syscall(SYS_pidfd_open, id, 0))) {
  if (handle_) return;
  if (errno == ESRCH) fail(ErrorKind::kNotFound, "process {} has ended", id);
  fail_errno("cannot watch process {}", id);
}

void Process::signal(int number) const {
  if (::syscall(SYS_pidfd_send_signal, handle_.get(), number, nullptr, 0) != 0 && errno != ESRCH) {
    fail_errno("cannot signal process {}", id_);
  }
}

bool Process::wait_until_ended(Duration timeout) const {
  pollfd watch{handle_.get(), POLLIN, 0};
  return TEMP_FAILURE_RETRY(::poll(&watch, 1, static_cast<int>(timeout.count()))) > 0;
}

ExitStatus Process::reap() const {
  int status = 0;
  if (TEMP_FAILURE_RETRY(::waitpid(id_, &status, 0)) < 0) {
    fail_errno("cannot wait for process {}", id_);
  }
  if (WIFSIGNALED(status)) return {.signal = WTERMSIG(status)};
  return {.code = WEXITSTATUS(status)};
}

Pipe Pipe::open() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_errno("cannot create a pipe");
  return {File(Descriptor(ends[0]), "a pipe"), File(Descriptor(ends[1]), "a pipe")};
}

void become(const std::vector<std::string>& arguments) {
  ::execvp(arguments.at(0).c_str(), null_terminated(arguments).data());
  fail_errno("cannot run {}", arguments[0]);
}

std::filesystem::path own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace dassie
