#pragma once

#include <dassie/error.h>
#include <fmt/core.h>

#include <cerrno>
#include <source_location>
#include <string_view>

namespace dassie {

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, const Args&... args) {
  throw Error(kind, fmt::vformat(format, fmt::make_format_args(args...)));
}

/// The error for a failed system call: "ACTION: the text of CODE".
Error system_error(int code, std::string_view action);

template <class... Args>
[[noreturn]] void fail_errno(fmt::format_string<Args...> format, const Args&... args) {
  const int code = errno;
  throw system_error(code, fmt::vformat(format, fmt::make_format_args(args...)));
}

/// The kind of an Error, and kIo for any other exception.
ErrorKind kind_of(const std::exception& error);

/// Stops the process, in release builds too, unless an invariant holds.
void ensure(bool holds, std::string_view invariant,
            std::source_location where = std::source_location::current());

/// The exception class by which Hadoop knows a kind of error.
std::string_view java_class_of(ErrorKind kind);
ErrorKind kind_of_java_class(std::string_view name);

}  // namespace dassie
