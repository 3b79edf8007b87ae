#include "shell/dassie/compile.h"

#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "common/crypto.h"
#include "common/error.h"
#include "common/home.h"
#include "common/process.h"
#include "common/text.h"
#include "shell/cache.h"
#include "shell/dassie/layout.h"

namespace dassie::shell {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr auto kUnusedLifetime = std::chrono::days(14);

Words arguments_for(const std::string& step) {
  const std::string text = boost::replace_all_copy(
      read_file(helper_directory() / (step + "-arguments")), "{prefix}", prefix().string());
  const std::vector<std::string_view> lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

/// Returns the compiler's standard output.
std::string run_compiler(const fs::path& source, std::initializer_list<Words> more) {
  const File output = File::in_memory("the compiler's output");
  Command command{.arguments = arguments_for("compile"),
                  .descriptors = {{STDOUT_FILENO, output.descriptor()}}};
  command.arguments.push_back(source);
  for (const Words& words : more) command.arguments.append_range(words);
  if (!Process::spawn(command).reap().succeeded())
    fail(ErrorKind::kInvalidArgument, "{} does not compile", source.string());
  return output.read_all();
}

std::string fingerprint(const fs::path& source) {
  std::string inputs = run_compiler(source, {{"-E"}});
  for (const std::string& word : arguments_for("link")) {
    std::error_code is_no_file;
    inputs +=
        word + std::to_string(fs::last_write_time(word, is_no_file).time_since_epoch().count());
  }
  return to_hex(sha256(inputs));
}

void remove_unused(const fs::path& cache) {
  std::error_code has_gone;
  for (const fs::directory_entry& entry : fs::directory_iterator(cache)) {
    const auto used = entry.last_write_time(has_gone);
    if (!has_gone && used < fs::file_time_type::clock::now() - kUnusedLifetime)
      fs::remove_all(entry, has_gone);
  }
}

}  // namespace

void compile(const fs::path& source, const fs::path& program, const Words& extra_arguments) {
  run_compiler(source, {{"-o", program}, extra_arguments, arguments_for("link")});
}

fs::path compile_cached(const fs::path& source) {
  const fs::path cache = cache_folder(Home::locate()) / "compiled";
  const fs::path folder = cache / fingerprint(source);
  fs::path program = folder / source.stem();
  if (!fs::exists(program)) {
    fs::create_directories(cache.parent_path());
    make_private_directory(cache);
    remove_unused(cache);
    const TemporaryDirectory draft(cache);
    fmt::print(stderr, "Compiling {}\n", escape_controls(source.string()));
    compile(source, draft.path() / "program", {});
    // It may have been saved in between.
    if (fingerprint(source) != folder.filename()) return compile_cached(source);
    fs::create_directory(folder);
    fs::rename(draft.path() / "program", program);
  }
  fs::last_write_time(folder, fs::file_time_type::clock::now());
  return program;
}

}  // namespace dassie::shell
