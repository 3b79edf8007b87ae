#include "shell/dassie/job_commands.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.h"
#include "common/process.h"
#include "common/text.h"
#include "shell/dassie/compile.h"
#include "shell/dassie/java_job.h"
#include "shell/dassie/job_reports.h"
#include "shell/dassie/layout.h"

namespace dassie::shell {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void run_program(const fs::path& program, Arguments arguments) {
  arguments.push_front(fs::absolute(program));
  become({arguments.begin(), arguments.end()});
}

int example(Arguments arguments) {
  const fs::path folder = helper_directory() / "examples";
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  const std::string name = arguments.empty() ? "" : take_front(arguments);
  if (std::ranges::count(names, name) > 0) run_program(folder / name, std::move(arguments));
  if (const auto guess = closest_word(name, names))
    fail(ErrorKind::kUsage, "there is no example '{}'; did you mean '{}'?", name, *guess);
  fail(ErrorKind::kUsage,
       "usage: dassie example NAME [-D KEY=VALUE]... IN... OUT, where NAME is one of {}",
       fmt::join(names, ", "));
}

int streaming(Arguments arguments) {
  run_program(helper_directory() / "streaming", std::move(arguments));
}

bool is_source(const fs::path& file) {
  return std::ranges::count(std::array{".cc", ".cpp", ".cxx", ".C"}, file.extension()) > 0;
}

int run(Arguments arguments) {
  const auto file =
      std::ranges::find_if(arguments, [](const std::string& word) { return word != "--local"; });
  if (file == arguments.end() || file->starts_with('-'))
    fail(ErrorKind::kUsage,
         "usage: dassie run JOB.cc|PROGRAM [--local] [-D KEY=VALUE]... IN... OUT");
  const fs::path job = *file;
  arguments.erase(file);
  if (!fs::is_regular_file(job)) fail(ErrorKind::kNotFound, "there is no file {}", job.string());
  run_program(is_source(job) ? compile_cached(job) : job, std::move(arguments));
}

int build(Arguments arguments) {
  if (arguments.size() < 2 || arguments.front().starts_with('-'))
    fail(ErrorKind::kUsage, "usage: dassie build JOB.cc PROGRAM [COMPILER-ARGUMENT...]");
  const fs::path program = arguments[1];
  if (is_source(program) || program.string().starts_with('-') ||
      (fs::is_regular_file(program) && !read_file(program).starts_with("\177ELF"))) {
    fail(ErrorKind::kUsage, "the second argument names the program to write, which cannot be {}",
         program.string());
  }
  compile(arguments[0], program, {arguments.begin() + 2, arguments.end()});
  return 0;
}

}  // namespace

std::vector<Subcommand> job_commands() {
  return {{"example", "Run a built-in job", example},
          {"run", "Compile and run a job in C++", run},
          {"build", "Compile a job in C++ to a program", build},
          {"streaming", "Run a job made of any two programs", streaming},
          {"jar", "Run a Hadoop job in Java", run_jar},
          {"classpath", "Print the class path of Hadoop's client", print_classpath},
          {"job", "List, inspect and kill jobs", run_job_command}};
}

}  // namespace dassie::shell
