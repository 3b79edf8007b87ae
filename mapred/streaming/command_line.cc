#include "mapred/streaming/command_line.h"

#include <dassie/mapred/text.h>
#include <fcntl.h>
#include <unistd.h>

#include <optional>

#include "common/error.h"
#include "common/file.h"
#include "common/text.h"

namespace dassie::streaming {
namespace {

namespace fs = std::filesystem;

/// As much as Linux reads of a script's first line.
constexpr size_t kLongestFirstLine = 256;

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = 0;
  for (const char character : text) {
    if (quote == 0 && character == ' ') {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    if (quote != 0 && character == quote) {
      quote = 0;
    } else if (quote == 0 && (character == '"' || character == '\'')) {
      quote = character;
    } else {
      words.back() += character;
    }
  }
  if (quote != 0 || words.empty())
    fail(ErrorKind::kInvalidArgument, "the command `{}` is empty, or has an unmatched quote", text);
  return words;
}

std::optional<fs::path> find_program(std::string_view name, const Search& search) {
  if (fs::is_regular_file(search.directory / name)) return search.directory / name;
  if (name.contains('/')) return std::nullopt;
  for (const std::string_view folder : split(search.path, ':')) {
    fs::path candidate = search.directory / folder / name;
    if (::access(candidate.c_str(), X_OK) == 0 && fs::is_regular_file(candidate)) return candidate;
  }
  return std::nullopt;
}

void check_script(const std::string& name, std::string_view first_line, const Search& search) {
  if (first_line.ends_with('\r')) {
    fail(ErrorKind::kInvalidArgument,
         "{0} has Windows line endings (CRLF), which spoil its #! line; convert it with `sed -i "
         "'s/\\r$//' {0}`",
         name);
  }
  std::string_view interpreter = word(first_line.substr(2), 0);
  const std::string_view argument = word(first_line.substr(2), 1);
  if (interpreter.ends_with("/env") && !argument.starts_with('-')) interpreter = argument;
  if (!find_program(interpreter, search)) {
    fail(ErrorKind::kInvalidArgument,
         "the interpreter '{}', which {} names in its #! line, is not installed", interpreter,
         name);
  }
}

}  // namespace

std::vector<std::string> resolve_command(std::string_view text, const Search& search) {
  std::vector<std::string> words = split_words(text);
  const std::string name = words.front();
  const auto program = find_program(name, search);
  if (!program)
    fail(ErrorKind::kInvalidArgument, "there is no program {}; ship a script with -file", name);
  if (::access(program->c_str(), X_OK) != 0)
    fail(ErrorKind::kInvalidArgument,
         "{0} is not executable; run `chmod +x {0}`, or ship it with -file", name);
  words.front() = *program;

  std::string start(kLongestFirstLine, '\0');
  start.resize(File::open(*program, O_RDONLY).read_at(0, start));
  if (start.starts_with("\xef\xbb\xbf#!"))
    fail(ErrorKind::kInvalidArgument,
         "{} has a byte order mark before its #! line; save it without one", name);
  if (start.starts_with("#!")) {
    check_script(name, cut(start, '\n').first, search);
  } else if (!start.starts_with("\177ELF")) {
    if (program->has_extension() && program->extension() != ".sh")
      fail(ErrorKind::kInvalidArgument,
           "{} has no #! line; add one, or put its interpreter before it in the command", name);
    words.insert(words.begin(), "/bin/sh");
  }
  return words;
}

}  // namespace dassie::streaming
