// Access to local files. Every byte that Dassie stores outside RocksDB goes through here.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace dassie {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// An open file, whose errors carry its name.
class File {
 public:
  File() = default;
  File(Descriptor descriptor, std::string name)
      : descriptor_(std::move(descriptor)), name_(std::move(name)) {}

  /// `flags` and `mode` are those of open(2).
  static File open(const std::filesystem::path& path, int flags, mode_t mode = 0600);
  /// A file that exists only in memory.
  static File in_memory(std::string name, std::string_view content = {});
  /// A second descriptor for an inherited one, such as standard output.
  static File duplicate(int descriptor, std::string name);

  /// Returns 0 at the end, and may return less than is there.
  size_t read_some(std::span<char> buffer) const;
  /// Fills `buffer`, unless the file ends first.
  size_t read_at(uint64_t offset, std::span<char> buffer) const;
  void read_exactly_at(uint64_t offset, std::span<char> buffer) const;
  std::string read_all() const;
  void write(std::string_view data) const;
  void write_at(uint64_t offset, std::string_view data) const;
  uint64_t size() const;
  void truncate(uint64_t length) const;

  /// Starts writing a range to the disk without waiting, so that a later sync is short.
  void start_write_back(uint64_t offset, uint64_t length) const;
  void sync() const;
  /// Unlike destruction, reports a write that has failed late, as on a network file system.
  void close();

  int descriptor() const { return descriptor_.get(); }
  const std::string& name() const { return name_; }
  explicit operator bool() const { return static_cast<bool>(descriptor_); }

 private:
  Descriptor descriptor_;
  std::string name_;
};

/// A private folder that is removed with all that is in it.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

/// Replaces a file's content atomically and durably.
void replace_file(const std::filesystem::path& path, std::string_view content, mode_t mode);

/// Makes the names in a directory durable.
void sync_directory(const std::filesystem::path& directory);

/// Durably creates a directory that only its owner may enter, if it is missing.
void make_private_directory(const std::filesystem::path& directory);

}  // namespace dassie
