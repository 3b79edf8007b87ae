// The client library's entry point:
//
//   dassie::Client client(dassie::Config::load());
//   for (const auto& [path, status] : client.glob("logs/*.txt")) {
//     std::string text = path.fs().open(path.absolute())->read_to_end();
//   }
#pragma once

#include <dassie/config.h>
#include <dassie/file_system.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace dassie {

/// A place in some file system. It must not outlive its Client.
class Path {
 public:
  Path(FileSystem& fs, std::string absolute, std::string shown)
      : fs_(&fs), absolute_(std::move(absolute)), shown_(std::move(shown)) {}

  FileSystem& fs() const { return *fs_; }
  /// What the file system's methods take.
  const std::string& absolute() const { return absolute_; }
  /// In the form in which the user gave it: relative, absolute or a URI.
  const std::string& shown() const { return shown_; }
  std::string uri() const { return fs_->uri() + absolute_; }

  /// The last name; empty for the root.
  std::string name() const;
  /// The root is its own parent.
  Path parent() const;
  Path operator/(std::string_view name) const;
  /// Whether `other` is this path or below it.
  bool contains(const Path& other) const;

 private:
  FileSystem* fs_;
  std::string absolute_;
  std::string shown_;
};

/// A path that exists.
struct Entry {
  Path path;
  FileStatus status;
};

/// Turns text into paths, and keeps a connection to each file system. Thread-safe.
class Client {
 public:
  /// Acts as `user`; by default, as $HADOOP_USER_NAME or else the login name.
  explicit Client(Config config, std::string user = {});

  /// Takes an hdfs:// or file:// URI, or a path in the default file system, where relative paths
  /// start at /user/NAME. Nothing is percent-decoded.
  Path path(std::string_view text);
  /// As path(), but what is not a URI is a local file.
  Path local_path(std::string_view text);

  /// What matches a pattern of *, ?, [a-z], [^a] and {a,b}, sorted by path. A backslash takes away
  /// the meaning of the next character.
  std::vector<Entry> glob(std::string_view pattern);

  const Config& config() const { return config_; }
  const std::string& user() const { return user_; }

 private:
  FileSystem& file_system(std::string_view scheme, std::string_view authority);

  Config config_;
  std::string user_;
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<FileSystem>> file_systems_;
};

/// Throws kNotFound if the path does not exist.
Entry require(const Path& path);

/// A directory's entries, in order.
std::vector<Entry> children(const Path& directory, Locations locations = Locations::kOmit);

}  // namespace dassie
