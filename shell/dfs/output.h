// How `dfs` prints.
#pragma once

#include <dassie/client.h>
#include <fmt/core.h>

#include <deque>

#include "client/human_size.h"

namespace dassie::dfs {

/// Buffers text for standard output.
void write_out(std::string_view text);
/// Throws if anything could not be written.
void flush_out();

template <class... Args>
void print(fmt::format_string<Args...> format, const Args&... args) {
  write_out(fmt::vformat(format, fmt::make_format_args(args...)));
}

/// Writes "COMMAND: MESSAGE" to standard error, after what is buffered. Thread-safe.
void print_error(std::string_view command, std::string_view message);

/// Text from the file system. On a terminal, its control characters are escaped.
std::string printable(const std::string& text);
inline std::string shown(const Path& path) { return printable(path.shown()); }

/// Rows whose columns are as wide as their longest cell.
class Table {
 public:
  enum class Numbers { kLeftAligned, kRightAligned };

  /// All rows have the same number of cells.
  void add(std::initializer_list<std::string> row);
  /// The alignment applies to all columns but the first.
  void print(Numbers numbers) const;

 private:
  std::vector<size_t> widths_;
  /// The cells one after another, since a table may have a million rows.
  std::deque<char> text_;
  std::deque<uint32_t> sizes_;
};

}  // namespace dassie::dfs
