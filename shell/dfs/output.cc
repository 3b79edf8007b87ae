#include "shell/dfs/output.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "common/error.h"
#include "common/text.h"

namespace dassie::dfs {

void write_out(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void flush_out() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    fail_errno("cannot write to standard output");
}

void print_error(std::string_view command, std::string_view message) {
  std::fflush(stdout);
  // On a terminal, a progress bar may be in the way.
  const char* clear_line = ::isatty(STDERR_FILENO) != 0 ? "\r\x1b[K" : "";
  std::fputs(fmt::format("{}{}: {}\n", clear_line, command, escape_controls(message)).c_str(),
             stderr);
}

std::string printable(const std::string& text) {
  static const bool is_terminal = ::isatty(STDOUT_FILENO) != 0;
  return is_terminal ? escape_controls(text) : text;
}

void Table::add(std::initializer_list<std::string> row) {
  widths_.resize(row.size());
  for (auto width = widths_.begin(); const std::string& cell : row) {
    *width = std::max(*width, cell.size());
    ++width;
    text_.append_range(cell);
    sizes_.push_back(cell.size());
  }
}

void Table::print(Numbers numbers) const {
  auto next = text_.begin();
  for (auto size = sizes_.begin(); size != sizes_.end();) {
    std::string line;
    for (size_t column = 0; column < widths_.size(); ++column) {
      const std::string cell(next, next + *size);
      next += *size++;
      const bool is_last = column + 1 == widths_.size();
      const size_t padding = widths_[column] - cell.size();
      const bool pads_left = column > 0 && numbers == Numbers::kRightAligned;
      line.append(pads_left ? padding : 0, ' ').append(cell);
      if (!is_last) line.append(2 + (pads_left ? 0 : padding), ' ');
    }
    write_out(line + '\n');
  }
}

}  // namespace dassie::dfs
