// Whole files of a FileSystem, and the failures of its calls.
#pragma once

#include <dassie/file_system.h>
#include <gmock/gmock.h>

namespace dassie::test {

inline void put(FileSystem& fs, const std::string& path, std::string_view data,
                const CreateOptions& options = {}) {
  const auto writer = fs.create(path, options);
  writer->write(data);
  writer->close();
}

inline void append(FileSystem& fs, const std::string& path, std::string_view data) {
  const auto writer = fs.append(path);
  writer->write(data);
  writer->close();
}

/// Compares without printing megabytes.
inline testing::AssertionResult holds(FileSystem& fs, const std::string& path,
                                      std::string_view expected, const ReadOptions& options = {}) {
  const std::string actual = fs.open(path, options)->read_to_end();
  if (actual == expected) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << path << " has " << actual.size() << " bytes and should have " << expected.size()
         << "; they differ from byte "
         << std::ranges::mismatch(actual, expected).in1 - actual.begin();
}

/// Matches a function that throws an Error of this kind, with this text in its message.
inline auto fails_with(ErrorKind kind, const std::string& text = {}) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::kind, kind),
                     testing::Property(&Error::what, testing::HasSubstr(text))));
}

}  // namespace dassie::test
