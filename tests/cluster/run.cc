#include "tests/cluster/run.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <thread>

#include "common/error.h"

namespace dassie::test {
namespace {

Process spawn_bash(const std::string& text, const std::filesystem::path& directory,
                   Environment environment, const File& out, const File& err) {
  environment["PATH"] = fmt::format("{}:{}", DASSIE_PROGRAMS, std::getenv("PATH"));
  environment["SOURCE"] = source_root();
  environment.insert({{"LC_ALL", "C.UTF-8"}, {"TZ", "UTC"}, {"HADOOP_USER_NAME", ""}});
  const File nothing = File::open("/dev/null", O_RDONLY);
  // Several processes write to these at once.
  for (const File* file : {&out, &err}) ::fcntl(file->descriptor(), F_SETFL, O_APPEND);
  return Process::spawn(
      {.arguments = {"bash", "-o", "pipefail", "-c",
                     "unset HADOOP_CONF_DIR; [[ $HADOOP_USER_NAME ]] || unset HADOOP_USER_NAME\n" +
                         text},
       .environment = std::move(environment),
       .descriptors = {{STDIN_FILENO, nothing.descriptor()},
                       {STDOUT_FILENO, out.descriptor()},
                       {STDERR_FILENO, err.descriptor()}},
       .directory = directory,
       .detached = true});
}

}  // namespace

std::filesystem::path source_root() { return DASSIE_SOURCE; }

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "exit " << outcome.status << "\nstandard output:\n"
                << outcome.out << "standard error:\n"
                << outcome.err;
}

Script::Script(const std::string& text, const std::filesystem::path& directory,
               Environment environment)
    : process_(spawn_bash(text, directory, std::move(environment), out_, err_)) {}

Script::~Script() {
  if (!has_ended_) signal(SIGKILL);
}

void Script::signal(int number) const { ::kill(-process_.id(), number); }

Outcome Script::wait(Duration timeout) {
  if (!process_.wait_until_ended(timeout))
    fail(ErrorKind::kIo, "a script does not end. It has printed:\n{}{}", out(), err());
  const ExitStatus status = process_.reap();
  has_ended_ = true;
  return {status.signal != 0 ? 128 + status.signal : status.code, out(), err()};
}

bool eventually(const std::function<bool()>& condition, Duration timeout) {
  const Instant deadline = SteadyClock::now() + timeout;
  while (!condition()) {
    if (SteadyClock::now() > deadline) return false;
    std::this_thread::sleep_for(Duration(10));
  }
  return true;
}

std::string seeded_bytes(size_t count, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::string bytes;
  while (bytes.size() < count) {
    const uint64_t word = random();
    bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
  bytes.resize(count);
  return bytes;
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  std::filesystem::create_directories(path.parent_path());
  File::open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644).write(content);
}

}  // namespace dassie::test
