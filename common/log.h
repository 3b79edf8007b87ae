// The servers' log. Only log.cc includes spdlog, which is slow to compile.
#pragma once

#include <dassie/config.h>
#include <fmt/core.h>

#include <filesystem>
#include <string_view>

namespace dassie::log {

enum class Level { kDebug, kInfo, kWarning };

/// Applies `dassie.log.level`. Call it, like the next two, before other threads log.
void set_level(const Config& config);

/// Sends the log to a rotating file instead of standard error.
void to_file(const std::filesystem::path& file);
/// Starts the audit log, in a rotating file of its own.
void audit_to_file(const std::filesystem::path& file);

bool is_wanted(Level level);
bool is_auditing();

/// Adds a line to the audit log. The caller has escaped its fields.
void audit(std::string_view line);
/// The audit log's lines wait in a buffer until this is called.
void flush_audit();

/// Writes one line; control characters in `message` are escaped.
void write(Level level, std::string_view message);

template <class... Args>
void debug(fmt::format_string<Args...> format, const Args&... args) {
  if (is_wanted(Level::kDebug))
    write(Level::kDebug, fmt::vformat(format, fmt::make_format_args(args...)));
}

template <class... Args>
void info(fmt::format_string<Args...> format, const Args&... args) {
  write(Level::kInfo, fmt::vformat(format, fmt::make_format_args(args...)));
}

template <class... Args>
void warn(fmt::format_string<Args...> format, const Args&... args) {
  write(Level::kWarning, fmt::vformat(format, fmt::make_format_args(args...)));
}

}  // namespace dassie::log
